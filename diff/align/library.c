/* Which functions belong to a library, the runtime or the system, and not to the project. */
#include "diff/align/steps.h"

/* Every list holds beginnings, of two bytes or more. */

/* The system's own binaries, for profilers that give a module without its folder. */
static const char *const SYSTEM_MODULES[] = {
    "libc.so",   "libm.so",      "ld-linux",    "ld.so",  "ld-musl", "libpthread.so", "libdl.so",
    "librt.so",  "libstdc++.so", "libgcc_s.so", "libc++", "libjvm.", "libpython",     "libsystem_",
    "ntdll.dll", "kernel32.dll", "ucrtbase",    "msvcrt", "[kernel", "[vdso]",        "vmlinux",
};

/* Where package managers and toolchains put what they install. All of /usr would take in /usr/src/app. */
static const char *const INSTALLED_PATHS[] = {
    "/lib/",   "/lib64/",  "/usr/lib", "/usr/include/", "/usr/local/lib", "/usr/local/include/",
    "/rustc/", "<frozen ", "node:",    "@Base/",
};

/* Likewise, at any depth. */
static const char *const INSTALLED_FOLDERS[] = {
    "lib/python2",      "lib/python3", "site-packages/", "dist-packages/", "node_modules/",
    ".cargo/registry/", "pkg/mod/",    "lib/ruby/",      "gems/",
};

/* Standard libraries that are built into the program, or whose frames have no path. */
static const char *const STANDARD_NAMES[] = {"std::",  "core::", "alloc::", "java.", "java/", "javax.",
                                             "javax/", "jdk.",   "jdk/",    "sun.",  "sun/",  "<built-in "};

/* Go's own packages, for profilers that give no path. No module may be called so. */
static const char *const GO_PACKAGES[] = {
    "archive/", "bufio.",   "bytes.",  "compress/", "container/", "context.",  "crypto/", "database/", "encoding/",
    "fmt.",     "go/",      "hash/",   "html/",     "image/",     "internal/", "io.(",    "io.Copy",   "io.Read",
    "io.copy",  "log.",     "log/",    "maps.",     "math.",      "math/",     "net.(",   "net/http.", "os.",
    "path/",    "reflect.", "regexp.", "regexp/",   "runtime.",   "runtime/",  "slices.", "sort.",     "strconv.",
    "strings.", "sync.",    "sync/",   "syscall.",  "testing.",   "text/",     "time.",   "unicode.",  "unicode/",
};

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; text[0] && i < count; i++)
        if (memcmp(starts[i], text, 2) == 0 && strncmp(text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool is_installed(const char *path)
{
    if (!path || starts_with_any(path, INSTALLED_PATHS, PG_COUNT(INSTALLED_PATHS)))
        return path != NULL;
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1)
        if (starts_with_any(path, INSTALLED_FOLDERS, PG_COUNT(INSTALLED_FOLDERS)))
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
    return starts_with_any(pg_str_base_name(pg_str_of(stable_module)).ptr, SYSTEM_MODULES, PG_COUNT(SYSTEM_MODULES)) ||
           is_installed(symbol->module) || is_installed(symbol->file) || is_in_goroot(symbol->file) ||
           starts_with_any(symbol->name, STANDARD_NAMES, PG_COUNT(STANDARD_NAMES)) ||
           (!symbol->file && starts_with_any(symbol->name, GO_PACKAGES, PG_COUNT(GO_PACKAGES)));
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
