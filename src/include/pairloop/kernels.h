/* Stock kernels. <pairloop.h> includes this. */
#ifndef PAIRLOOP_KERNELS_H
#define PAIRLOOP_KERNELS_H

#include <pairloop.h>

#endif
