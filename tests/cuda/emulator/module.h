/* What the emulator and a module that it compiled know of each other. */
#ifndef TESTS_CUDA_MODULE_H
#define TESTS_CUDA_MODULE_H

typedef struct {
    unsigned x;
} emulated_index;

/* A module exports one as `emulated_machine`. `site` tells one call in the text from another. */
typedef struct {
    emulated_index thread, block, threads, blocks;
    char *shared, *shared_end;
    /* Waits for the whole warp, and gives every lane's value. */
    const unsigned long *(*exchange)(unsigned long value, int site);
    unsigned (*active_lanes)(int site);
    void (*barrier)(int site);
} emulated_gpu;

/* And one of these for each kernel, as `emulated_` and its name. */
typedef struct {
    void (*run)(const void *arguments);
    unsigned long bytes;
} emulated_kernel;

#endif
