/* Runs a program to its end, whatever the host has done with its signals and locale. */
#include "gen/jit/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool same_variable(const char *setting, const char *other)
{
    return strncmp(setting, other, strcspn(setting, "=") + 1) == 0;
}

/* The caller frees the vector; its strings are borrowed. */
static const char **environment_with(const char *first, const char *second)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    const char **settings = calloc(count + 3, sizeof *settings);
    if (!settings)
        return NULL;
    size_t kept = 0;
    settings[kept++] = first;
    settings[kept++] = second;
    for (size_t k = 0; k < count; k++)
        if (!same_variable(first, environ[k]) && !same_variable(second, environ[k]))
            settings[kept++] = environ[k];
    return settings;
}

/* A file, unlike a pipe, cannot fill up or be held open by another of the host's children. */
static int redirect(posix_spawn_file_actions_t *actions, const char *log)
{
    int error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, log,
                                                 O_WRONLY | O_CREAT | O_TRUNC, 0600);
    return error ? error : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

/* A compiler driver that inherits an ignored SIGCHLD cannot wait for its own passes. */
static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

/* Gives 0 or an errno. posix_spawn, because fork after MPI_Init breaks on some fabrics. */
static int start(const char *const *arguments, const char *const *environment, const char *log,
                 pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    reset_signals(&attributes);
    int error = redirect(&actions, log);
    if (!error)
        error = posix_spawn(child, arguments[0], &actions, &attributes, (char *const *)arguments,
                            (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static pl_process_end wait_for(pid_t child)
{
    /* With SIGCHLD ignored, waitpid still blocks until the child ends, and fails only then. */
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return (pl_process_end){PL_PROCESS_ENDED, 0};
    if (WIFSIGNALED(status))
        return (pl_process_end){PL_PROCESS_KILLED, WTERMSIG(status)};
    return (pl_process_end){PL_PROCESS_EXITED, WEXITSTATUS(status)};
}

pl_process_end pl_process_run(const char *const *arguments, const char *scratch, pl_text *output)
{
    /* Clang replaces each % in its TMPDIR with a random digit. */
    const char *usable = strchr(scratch, '%') ? "/tmp" : scratch;
    pl_path log, temporary;
    if (!pl_path_format(&log, "%s/pairloop-log", scratch) ||
        !pl_path_format(&temporary, "TMPDIR=%s", usable))
        return (pl_process_end){PL_PROCESS_NOT_STARTED, errno};
    const char **environment = environment_with("LC_ALL=C", temporary.text);
    pid_t child = 0;
    const int error = environment ? start(arguments, environment, log.text, &child) : ENOMEM;
    free(environment);
    if (error)
        return (pl_process_end){PL_PROCESS_NOT_STARTED, error};
    const pl_process_end end = wait_for(child);
    pl_file_read(log.text, output);
    return end;
}
