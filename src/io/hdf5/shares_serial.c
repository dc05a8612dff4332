/* Shares without parallel HDF5: rank 0 writes them as they arrive. */
#include "src/io/hdf5/shares.h"

pl_status pl_shares_write(pl_shares *shares, int64_t offset, const void *data, size_t bytes)
{
    return pl_output_relay(shares->output, offset, data, bytes);
}

pl_status pl_shares_finish(pl_shares *shares, pl_status status)
{
    return pl_team_agree(shares->output->team, status);
}
