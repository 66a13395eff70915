/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, the program lists them. */
#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    if (!getenv("FUZZ_TARGET")) {
        for (size_t i = 0; fuzz_target_name(i); i++)
            puts(fuzz_target_name(i));
        exit(0);
    }
    fuzz_start();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run(getenv("FUZZ_TARGET"), (struct pg_str){(const char *)data, size});
    return 0;
}
