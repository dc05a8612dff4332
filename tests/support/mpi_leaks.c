/* Preloaded under the sanitizers, to tell MPI's leaks from ours. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* MPI's components stay loaded, so that leaks.supp can know their leaks by the module. */
int dlclose(void *handle)
{
    struct link_map *module;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &module) == 0 &&
        (strstr(module->l_name, "/mca_") || strstr(module->l_name, "/hwloc_")))
        return 0;
    int (*next)(void *);
    *(void **)&next = dlsym(RTLD_NEXT, "dlclose");
    return next(handle);
}

static void call_if_present(const char *name)
{
    void (*function)(void);
    *(void **)&function = dlsym(RTLD_DEFAULT, name);
    if (function)
        function();
}

/* Some of what it leaks comes from the C library, where a stack trace ends. */
int MPI_Init_thread(int *count, char ***arguments, int wanted, int *provided)
{
    int (*next)(int *, char ***, int, int *);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init_thread");
    call_if_present("__lsan_disable");
    const int status = next(count, arguments, wanted, provided);
    call_if_present("__lsan_enable");
    return status;
}

int MPI_Init(int *count, char ***arguments)
{
    enum { THREAD_SINGLE };
    return MPI_Init_thread(count, arguments, THREAD_SINGLE, &(int){0});
}
