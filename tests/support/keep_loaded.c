/* Preloaded under the sanitizers. It keeps MPI's components loaded, so that their leaks can be told
 * from ours by the module that they come from. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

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
