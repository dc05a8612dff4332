/* An HDF5 file driver that holds HDF5's writes back, and later makes them in a safe order.
 *
 * HDF5 writes its structures in the order of their addresses, so a kill within a flush can leave
 * a frame that is counted but reads as zeros, or lose the index of the earlier ones. And once a
 * write has failed it cannot close the file, and crashes at exit. With this driver it never sees a
 * write fail, and the file is sound between any two writes. */
#ifndef PL_IO_HDF5_STAGE_H
#define PL_IO_HDF5_STAGE_H

#include "src/io/hdf5/scope.h"
#include "src/io/output.h"

typedef struct {
    haddr_t address;
    size_t bytes;
    H5FD_mem_t kind;
    unsigned char *data;
} pl_held_write;

typedef struct {
    pl_output *output;
    hid_t driver;
    haddr_t size;    /* of the file when it was opened */
    haddr_t settled; /* what lies below this may be in use by the file on disk */
    haddr_t end;     /* of the space that HDF5 has handed out */
    PL_BUFFER_OF(pl_held_write) held;
    int held_count;
    bool ran_out_of_memory; /* and so may have lost a write */
    haddr_t *located;       /* if set, gets the address of a write of values, which is dropped */
} pl_stage;

/* Opens the output's file, or makes an empty HDF5 file of it. The id joins the scope. */
hid_t pl_stage_open(pl_stage *stage, pl_output *output, pl_scope *scope, bool creates);

/* Each follows H5Fflush. The first is for new contents and longer datasets. The second is for
 * shorter ones: it changes only their lengths, and the file must then be closed. */
pl_status pl_stage_commit(pl_stage *stage);
pl_status pl_stage_commit_lengths(pl_stage *stage);

/* Follows the closing of the scope, and drops what was not committed. */
void pl_stage_close(pl_stage *stage);

#endif
