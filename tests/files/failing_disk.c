/* Preloaded into the command, this makes its writes go wrong from a chosen one on:
 *   PAIRLOOP_TEST_KILL_AT=N   the process is killed in place of write N
 *   PAIRLOOP_TEST_FULL_AT=N   the disk is full from write N on */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long writes;

static int has_come(const char *variable)
{
    const char *value = getenv(variable);
    return value && writes >= strtol(value, NULL, 10);
}

/* With 64-bit offsets asked for, the headers name this function pwrite64, as they do for the
 * library. */
ssize_t pwrite(int file, const void *data, size_t bytes, off_t offset)
{
    writes++;
    if (has_come("PAIRLOOP_TEST_KILL_AT"))
        raise(SIGKILL);
    if (has_come("PAIRLOOP_TEST_FULL_AT")) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_pwrite64, file, data, bytes, offset);
}
