/* What the fuzz targets share. Each is linked with libFuzzer, or with replay.c. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <pairloop.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n%s\n", __FILE__, __LINE__, #condition, pl_last_error());   \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define MUST(call) REQUIRE((call) == PL_OK)

#endif
