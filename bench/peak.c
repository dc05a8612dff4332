/* Prints how many multiply-adds of doubles one core does in a second. Floats go twice as fast. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

/* More chains than the latency times the pipes of any core. The best of several short tries counts.
 */
enum { CHAINS = 12, TRIPS = 4000000, TRIES = 20 };

typedef double vector __attribute__((vector_size(LANES * sizeof(double))));

static volatile double factor = 0.5, sink;

static double seconds_for_trips(void)
{
    vector sums[CHAINS];
    const vector x = (vector){0} + factor;
    for (int k = 0; k < CHAINS; k++)
        sums[k] = x + k;
    const clock_t start = clock();
    for (int trip = 0; trip < TRIPS; trip++) {
#pragma GCC unroll 12
        for (int k = 0; k < CHAINS; k++)
            sums[k] = sums[k] * x + x;
    }
    for (int k = 0; k < CHAINS; k++)
        for (int lane = 0; lane < LANES; lane++)
            sink += sums[k][lane];
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(void)
{
    double least = seconds_for_trips();
    for (int k = 1; k < TRIES; k++) {
        const double seconds = seconds_for_trips();
        least = seconds < least ? seconds : least;
    }
    printf("%.4g\n", (double)LANES * CHAINS * TRIPS / least);
    return 0;
}
