/* Which functions belong to a library, the runtime or the system, and not to the project. */
#include "diff/align/steps.h"

/* The system's own binaries, for profilers that give a module without its folder. */
static const char *const SYSTEM_MODULES[] = {
    "libc.so",   "libm.so",      "ld-linux*",     "ld.so",       "ld-musl*", "libpthread.so", "libdl.so",
    "librt.so",  "libstdc++.so", "libgcc_s.so",   "libc++*",     "libjvm.*", "libpython*",    "libsystem_*",
    "ntdll.dll", "kernel32.dll", "ucrtbase*.dll", "msvcrt*.dll", "[kernel*", "[vdso]",        "vmlinux*",
};

/* Where package managers and toolchains put what they install. All of /usr would take in /usr/src/app. */
static const char *const INSTALLED_PATHS[] = {
    "/lib/*",
    "/lib64/*",
    "/usr/lib*/*",
    "/usr/include/*",
    "/usr/local/lib*/*",
    "/usr/local/include/*",
    "*/lib/python*/*",
    "*site-packages/*",
    "*dist-packages/*",
    "<frozen *",
    "*node_modules/*",
    "node:*",
    "*.cargo/registry/*",
    "/rustc/*",
    "*/pkg/mod/*",
    "*/lib/ruby/*",
    "*/gems/*",
    "@Base/*",
};

/* Standard libraries that are built into the program, or whose frames have no path. */
static const char *const STANDARD_NAMES[] = {"std::*",  "core::*", "alloc::*", "java.*", "java/*", "javax.*",
                                             "javax/*", "jdk.*",   "jdk/*",    "sun.*",  "sun/*",  "<built-in *"};

static bool is_among(const char *text, const char *const *patterns, size_t count)
{
    for (size_t i = 0; text && *text && i < count; i++)
        if ((patterns[i][0] == '*' || patterns[i][0] == *text) &&
            pg_glob_matches(pg_str_of(patterns[i]), pg_str_of(text)))
            return true;
    return false;
}

/* Go's own packages lie in its src folder, and no host name starts their path. */
static bool is_in_goroot(const char *file)
{
    const char *source = file ? strstr(file, "/go/src/") : NULL;
    const char *package = source ? source + strlen("/go/src/") : NULL;
    return package && package[strcspn(package, "./")] == '/';
}

bool pg_is_library(const struct pg_symbol *symbol, const char *stable_module)
{
    return is_among(pg_str_base_name(pg_str_of(stable_module)).ptr, SYSTEM_MODULES, PG_COUNT(SYSTEM_MODULES)) ||
           is_among(symbol->module, INSTALLED_PATHS, PG_COUNT(INSTALLED_PATHS)) ||
           is_among(symbol->file, INSTALLED_PATHS, PG_COUNT(INSTALLED_PATHS)) || is_in_goroot(symbol->file) ||
           is_among(symbol->name, STANDARD_NAMES, PG_COUNT(STANDARD_NAMES));
}

static bool is_named(const struct pg_function *function, struct pg_name_list patterns)
{
    for (size_t i = 0; i < patterns.count; i++) {
        struct pg_str pattern = pg_str_of(patterns.items[i]);
        if (pg_function_matches(pattern, function) || pg_glob_matches(pattern, pg_str_of(function->module)) ||
            (function->file && pg_glob_matches(pattern, pg_str_of(function->file))))
            return true;
    }
    return false;
}

void pg_apply_ownership(struct pg_catalog *catalog)
{
    for (size_t i = 0; i < catalog->functions.count; i++) {
        struct pg_function *f = &catalog->functions.items[i];
        f->library = (f->library || is_named(f, catalog->options->library)) && !is_named(f, catalog->options->project);
    }
}
