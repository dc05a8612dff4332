/* Runs a fuzz target once on each file in a folder, without libFuzzer. */
#include "tests/fuzz/target.h"

#include <glob.h>
#include <limits.h>

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", arguments[1]);
    glob_t found;
    REQUIRE(glob(pattern, 0, NULL, &found) == 0);
    for (size_t k = 0; k < found.gl_pathc; k++) {
        static uint8_t input[1 << 16];
        FILE *file = fopen(found.gl_pathv[k], "rb");
        REQUIRE(file);
        const size_t size = fread(input, 1, sizeof input, file);
        REQUIRE(feof(file));
        fclose(file);
        puts(found.gl_pathv[k]);
        LLVMFuzzerTestOneInput(input, size);
    }
    globfree(&found);
    return 0;
}
