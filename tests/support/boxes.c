/* Random boxes, and a search for pairs that shares nothing with the library's. */
#include "tests/support/boxes.h"

pl_box cubic_box(double side)
{
    return (pl_box){.vectors = {{side, 0, 0}, {0, side, 0}, {0, 0, side}},
                    .periodic = {true, true, true}};
}

static void rotate(pl_box *box, int axis, double angle)
{
    for (int row = 0; row < 3; row++) {
        double *u = &box->vectors[row][(axis + 1) % 3], *v = &box->vectors[row][(axis + 2) % 3];
        const double turned = cos(angle) * *u - sin(angle) * *v;
        *v = sin(angle) * *u + cos(angle) * *v;
        *u = turned;
    }
}

pl_box random_box(random_source *random, double shortest, double longest)
{
    pl_box box = {0};
    const bool tilted = random_below(random, 2), offset = random_below(random, 2);
    for (int row = 0; row < 3; row++) {
        box.vectors[row][row] = random_between(random, shortest, longest);
        for (int axis = 0; axis < row && tilted; axis++)
            box.vectors[row][axis] = random_between(random, -0.7, 0.7) * box.vectors[axis][axis];
        box.origin[row] = offset ? random_between(random, -300, 300) : 0;
        box.periodic[row] = random_below(random, 4);
    }
    for (int axis = 0, rotated = !random_below(random, 3); axis < 3 && rotated; axis++)
        rotate(&box, axis, random_between(random, 0, 2 * M_PI));
    return box;
}

void random_point(random_source *random, const pl_box *box, int images, double point[3])
{
    memcpy(point, box->origin, sizeof box->origin);
    for (int row = 0; row < 3; row++) {
        double fraction = random_between(random, 0, 1);
        if (box->periodic[row])
            fraction += random_below(random, 2 * images + 1) - images;
        for (int axis = 0; axis < 3; axis++)
            point[axis] += fraction * box->vectors[row][axis];
    }
}

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The vector whose product with a displacement counts the cell vectors `row` in it. */
static void find_reciprocal(const pl_box *box, int row, double reciprocal[3])
{
    const double *a = box->vectors[(row + 1) % 3], *b = box->vectors[(row + 2) % 3];
    for (int k = 0; k < 3; k++)
        reciprocal[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
    const double volume = dot(reciprocal, box->vectors[row]);
    for (int k = 0; k < 3; k++)
        reciprocal[k] /= volume;
}

typedef struct {
    double at[3];
    int particle;
    bool is_inside;
} image;

/* Lists the images within `reach` of the cell, or with `images` NULL only counts them. */
static size_t list_images(const pl_box *box, int count, const double *positions, double reach,
                          image *images)
{
    double reciprocals[3][3];
    for (int row = 0; row < 3; row++)
        find_reciprocal(box, row, reciprocals[row]);
    size_t listed = 0;
    for (int i = 0; i < count; i++) {
        double x[3], home[3] = {0};
        int low[3] = {0}, high[3] = {0}, n[3];
        for (int k = 0; k < 3; k++)
            x[k] = positions[3 * i + k] - box->origin[k];
        for (int row = 0; row < 3; row++) {
            if (!box->periodic[row])
                continue;
            const double margin = 1.001 * reach * sqrt(dot(reciprocals[row], reciprocals[row]));
            const double fraction = dot(x, reciprocals[row]);
            home[row] = floor(fraction);
            low[row] = (int)ceil(-margin - (fraction - home[row]));
            high[row] = (int)floor(1 + margin - (fraction - home[row]));
        }
        for (n[0] = low[0]; n[0] <= high[0]; n[0]++)
            for (n[1] = low[1]; n[1] <= high[1]; n[1]++)
                for (n[2] = low[2]; n[2] <= high[2]; n[2]++, listed++) {
                    if (!images)
                        continue;
                    images[listed] = (image){{x[0], x[1], x[2]}, i, !n[0] && !n[1] && !n[2]};
                    for (int row = 0; row < 3; row++)
                        for (int k = 0; k < 3; k++)
                            images[listed].at[k] += (n[row] - home[row]) * box->vectors[row][k];
                }
    }
    return listed;
}

static int by_x(const void *left, const void *right)
{
    const double a = ((const image *)left)->at[0], b = ((const image *)right)->at[0];
    return (a > b) - (a < b);
}

void visit_pairs(const pl_box *box, int count, const double *positions, double reach,
                 pair_visitor *visit, void *context)
{
    const size_t total = list_images(box, count, positions, reach, NULL);
    image *images = allocate(total, sizeof *images);
    list_images(box, count, positions, reach, images);
    qsort(images, total, sizeof *images, by_x);
    const image *first = images, *end = images + total;
    for (const image *a = images; a < end; a++) {
        while (first->at[0] < a->at[0] - reach)
            first++;
        for (const image *b = first; a->is_inside && b < end && b->at[0] <= a->at[0] + reach; b++) {
            const double dr[3] = {b->at[0] - a->at[0], b->at[1] - a->at[1], b->at[2] - a->at[2]};
            if (dot(dr, dr) < reach * reach && a != b)
                visit(context, a->particle, b->particle, dr, sqrt(dot(dr, dr)));
        }
    }
    free(images);
}
