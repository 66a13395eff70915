#include "store/machine.h"

#include "base/str.h"

#include <fcntl.h>
#include <unistd.h>

/* The value of the first line "KEY : VALUE", or an empty string. */
static struct pg_str cpu_fact(struct pg_str facts, const char *key)
{
    struct pg_str line;
    while (pg_str_take_line(&facts, &line))
        if (pg_str_is_nocase(pg_str_trim(pg_str_take_until(&line, ':')), key))
            return pg_str_trim(line);
    return PG_STR("");
}

static const char *cpu_model(struct pg_arena *arena, struct pg_str facts)
{
    static const char *const keys[] = {"model name", "cpu model", "uarch", "cpu"};
    for (size_t i = 0; i < PG_COUNT(keys); i++) {
        struct pg_str model = cpu_fact(facts, keys[i]);
        if (model.len > 0)
            return pg_arena_strndup(arena, model.ptr, model.len);
    }
    struct pg_str maker = cpu_fact(facts, "CPU implementer"), part = cpu_fact(facts, "CPU part");
    return part.len > 0 ? pg_arena_printf(arena, "Arm implementer %.*s part %.*s", PG_QUOTE(maker), PG_QUOTE(part))
                        : "";
}

bool pg_this_machine(struct pg_arena *arena, struct pg_machine *machine)
{
    char facts[2048]; /* the first processor's model; asking for more makes the kernel query every core */
    ssize_t length = 0;
    int fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        length = read(fd, facts, sizeof facts);
        close(fd);
    }
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    machine->cores = cores > 0 ? (size_t)cores : 0;
    machine->cpu = length > 0 ? cpu_model(arena, (struct pg_str){facts, (size_t)length}) : "";
    return machine->cpu != NULL;
}

bool pg_machines_differ(const struct pg_machine *a, const struct pg_machine *b)
{
    return (a->cpu[0] && b->cpu[0] && strcmp(a->cpu, b->cpu) != 0) || (a->cores && b->cores && a->cores != b->cores);
}
