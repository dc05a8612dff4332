/* Build tool: writes a file's bytes as a C initialiser list that ends in 0. */
#include <stdio.h>

int main(int argc, char **argv)
{
    FILE *input = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!input) {
        perror("embed");
        return 1;
    }
    for (int byte = getc(input); byte != EOF; byte = getc(input))
        printf("'\\x%02x',%s", (unsigned)byte, byte == '\n' ? "\n" : "");
    puts("0");
    return fclose(input) || fflush(stdout);
}
