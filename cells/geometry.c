/* A box as its lattice of periodic images, and Cartesian bounding boxes. */
#include "cells/geometry.h"

/* Lengths outside this range would overflow or vanish when multiplied together. */
static const double shortest = 1e-50, longest = 1e50;

/* The sine of the angle between a vector and the plane of the others, below which a box is flat. */
static const double flattest = 1e-9;

static void remove_component(double vector[3], const double along[3])
{
    const double amount = pl_dot(vector, along) / pl_dot(along, along);
    for (int axis = 0; axis < 3; axis++)
        vector[axis] -= amount * along[axis];
}

/* The dual is the part of the vector that is normal to the other periodic ones, over its square. */
static bool find_dual(const pl_box *box, int k, double dual[3])
{
    double others[2][3];
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        dual[axis] = box->vectors[k][axis];
    for (int other = 0; other < 3; other++) {
        if (other == k || !box->periodic[other])
            continue;
        for (int axis = 0; axis < 3; axis++)
            others[count][axis] = box->vectors[other][axis];
        if (count)
            remove_component(others[1], others[0]);
        remove_component(dual, others[count++]);
    }
    const double width = pl_length(dual);
    for (int axis = 0; axis < 3; axis++)
        dual[axis] /= width * width;
    return width > flattest * pl_length(box->vectors[k]);
}

pl_status pl_geometry_from_box(const pl_box *box, pl_geometry *geometry)
{
    pl_geometry result = {0};
    for (int k = 0; k < 3; k++) {
        const double length = pl_length(box->vectors[k]);
        if (!isfinite(length) || !isfinite(box->origin[k]))
            return PL_FAIL(PL_ERROR_ARGUMENT, "the box's %s is not finite",
                           isfinite(length) ? "origin" : "vectors");
        if (box->periodic[k] && (length < shortest || length > longest))
            return PL_FAIL(PL_ERROR_ARGUMENT,
                           "the box is singular: vector %d is periodic, so its length must be "
                           "from 1e-50 to 1e50",
                           k);
    }
    for (int k = 0; k < 3; k++) {
        if (!box->periodic[k])
            continue;
        if (!find_dual(box, k, result.duals[k]))
            return PL_FAIL(PL_ERROR_ARGUMENT,
                           "the box is singular: its periodic vectors are not independent");
        for (int axis = 0; axis < 3; axis++)
            result.vectors[k][axis] = box->vectors[k][axis];
    }
    *geometry = result;
    return PL_OK;
}

void pl_geometry_shift(const pl_geometry *geometry, const int image[3], double shift[3])
{
    for (int axis = 0; axis < 3; axis++)
        shift[axis] = image[0] * geometry->vectors[0][axis] +
                      image[1] * geometry->vectors[1][axis] + image[2] * geometry->vectors[2][axis];
}

/* Two wrapped particles within `reach` are at most 1 + reach / width images apart on each axis. */
double pl_geometry_drift(const pl_geometry *before, const pl_geometry *after, double reach)
{
    double drift = 0;
    for (int k = 0; k < 3; k++) {
        const double inverse_width = pl_length(before->duals[k]);
        if ((inverse_width == 0) != (pl_length(after->duals[k]) == 0))
            return HUGE_VAL;
        double change[3];
        for (int axis = 0; axis < 3; axis++)
            change[axis] = after->vectors[k][axis] - before->vectors[k][axis];
        drift += (1.01 + reach * inverse_width) * pl_length(change);
    }
    return drift;
}

bool pl_bounds_near(const pl_bounds *a, const pl_bounds *b, const double shift[3], double reach)
{
    double gap[3];
    for (int axis = 0; axis < 3; axis++)
        gap[axis] = pl_greater(0, pl_greater(b->low[axis] + shift[axis] - a->high[axis],
                                             a->low[axis] - (b->high[axis] + shift[axis])));
    return pl_dot(gap, gap) < reach * reach;
}
