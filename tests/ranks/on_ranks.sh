#!/usr/bin/env bash
# on_ranks.sh COUNT PROGRAM: runs a test program on that many ranks. Every rank's failures show,
# but only the first rank lists its cases.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
# shellcheck disable=SC2016
exec mpirun --oversubscribe --bind-to none -np 1 "$2" : \
    -np $(($1 - 1)) sh -c 'exec "$0" >/dev/null' "$2"
