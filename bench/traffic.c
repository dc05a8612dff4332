/* Counts what this process asks of MPI, through its profiling interface. */
#include "traffic.h"

#include <mpi.h>

static traffic counted;

traffic take_traffic(void)
{
    const traffic taken = counted;
    counted = (traffic){0};
    return taken;
}

static void count_message(int count, MPI_Datatype type, int rank)
{
    int size;
    MPI_Type_size(type, &size);
    counted.messages++;
    counted.messages_to[rank % TRAFFIC_MAX_RANKS]++;
    counted.bytes += (int64_t)count * size;
}

#define COUNT_SEND(name)                                                                           \
    int name(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,  \
             MPI_Request *request)                                                                 \
    {                                                                                              \
        count_message(count, datatype, dest);                                                      \
        return P##name(buf, count, datatype, dest, tag, comm, request);                            \
    }

#define COUNT_REDUCTION(name)                                                                      \
    int name(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,      \
             MPI_Comm comm)                                                                        \
    {                                                                                              \
        counted.collectives++;                                                                     \
        return P##name(sendbuf, recvbuf, count, datatype, op, comm);                               \
    }

COUNT_SEND(MPI_Isend)
COUNT_SEND(MPI_Issend)
COUNT_REDUCTION(MPI_Allreduce)
COUNT_REDUCTION(MPI_Scan)

int MPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    counted.collectives++;
    return PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    counted.collectives++;
    return PMPI_Bcast(buffer, count, datatype, root, comm);
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request)
{
    counted.collectives++;
    return PMPI_Ibarrier(comm, request);
}
