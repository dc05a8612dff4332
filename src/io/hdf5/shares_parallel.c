/* Shares through parallel HDF5: every rank writes its own with the MPI-IO driver. */
#include "src/io/hdf5/shares.h"

#include <errno.h>
#include <fcntl.h>

static pl_status open_on_all_ranks(pl_shares *shares, pl_scope *scope)
{
    const pl_output *output = shares->output;
    const MPI_Comm *communicator = pl_team_communicator(output->team);
    const hid_t access = pl_scope_keep(scope, H5Pcreate(H5P_FILE_ACCESS));
    pl_scope_check(scope, H5Pset_fapl_mpio(access, *communicator, MPI_INFO_NULL));
    PL_TRY(pl_team_agree(output->team, scope->status));
    shares->file = H5FDopen(output->current.text, H5F_ACC_RDWR, access, HADDR_UNDEF);
    pl_scope_check(scope, shares->file ? 0 : -1);
    return pl_team_agree(output->team, scope->status);
}

/* MPI-IO prints when the disk is full and does not say why it failed, so rank 0 claims the space
 * first, on file systems that can. */
static pl_status claim_space(const pl_output *output, int64_t offset, size_t bytes)
{
    int64_t extremes[2] = {bytes ? -offset : -INT64_MAX, bytes ? offset + (int64_t)bytes : 0};
    pl_team_reduce(output->team, extremes, 2, PL_I64, TEAM_MAX);
    const bool is_full = pl_output_is_writer(output) && extremes[1] &&
                         fallocate(output->file, 0, -extremes[0], extremes[1] + extremes[0]) != 0 &&
                         (errno == ENOSPC || errno == EDQUOT || errno == EFBIG);
    return pl_team_agree(output->team, is_full ? pl_output_fail(output) : PL_OK);
}

static pl_status write_own(pl_shares *shares, pl_scope *scope, int64_t offset, const void *data,
                           size_t bytes)
{
    PL_TRY(claim_space(shares->output, offset, bytes));
    if (!shares->file)
        PL_TRY(open_on_all_ranks(shares, scope));
    if (bytes) {
        pl_scope_check(scope, H5FDset_eoa(shares->file, H5FD_MEM_DRAW, (haddr_t)offset + bytes));
        pl_scope_check(scope, H5FDwrite(shares->file, H5FD_MEM_DRAW, H5P_DEFAULT, (haddr_t)offset,
                                        bytes, data));
    }
    return pl_team_agree(shares->output->team, scope->status);
}

pl_status pl_shares_write(pl_shares *shares, int64_t offset, const void *data, size_t bytes)
{
    if (!shares->output->team)
        return pl_output_write(shares->output, offset, data, bytes);
    pl_scope scope = {.path = shares->output->path.text, .writes = true};
    const pl_status status = write_own(shares, &scope, offset, data, bytes);
    pl_scope_close(&scope);
    return status;
}

pl_status pl_shares_finish(pl_shares *shares, pl_status status)
{
    pl_scope scope = {.path = shares->output->path.text, .writes = true, .status = status};
    if (shares->file) {
        pl_scope_check(&scope, H5FDflush(shares->file, H5P_DEFAULT, false));
        pl_scope_check(&scope, H5FDclose(shares->file));
    }
    shares->file = NULL;
    return pl_team_agree(shares->output->team, scope.status);
}
