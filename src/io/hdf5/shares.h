/* Puts each rank's share of a dataset in the file: from that rank through parallel HDF5's MPI-IO
 * driver, or else by way of rank 0. The calls are collective. */
#ifndef PL_IO_HDF5_SHARES_H
#define PL_IO_HDF5_SHARES_H

#include "src/io/hdf5/scope.h"
#include "src/io/output.h"

/* Starts as zeros, with `output`. */
typedef struct {
    pl_output *output;
    H5FD_t *file; /* while all ranks have it open */
} pl_shares;

/* `bytes` is below 2 GiB, and may be zero. */
pl_status pl_shares_write(pl_shares *shares, int64_t offset, const void *data, size_t bytes);

/* Follows the writes even if they failed. On success rank 0 can see all of them. */
pl_status pl_shares_finish(pl_shares *shares, pl_status status);

#endif
