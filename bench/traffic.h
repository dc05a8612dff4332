/* Counts what this process asks of MPI, through its profiling interface. */
#ifndef BENCH_TRAFFIC_H
#define BENCH_TRAFFIC_H

#include <stdint.h>

enum { TRAFFIC_MAX_RANKS = 1024 };

typedef struct {
    int64_t messages, bytes; /* sent to single ranks */
    int64_t collectives;
    int64_t messages_to[TRAFFIC_MAX_RANKS];
} traffic;

/* What has passed since the last call. */
traffic take_traffic(void);

#endif
