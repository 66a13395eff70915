#include "lines/debug_info.h"

#include "base/folder.h"
#include "model/redact.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

enum { PAGE = 4096, MOST_SCOPES = 256 };

/* A function as the symbol table has it. */
struct routine {
    uint64_t start, size;
    const char *name;
    uint32_t next; /* 1 + another that starts at the same place in its page, or 0 */
};

struct pg_debug_info {
    struct pg_arena *arena;
    int fd;
    struct stat status;
    Elf *elf;
    Dwarf *dwarf;
    PG_VEC(struct routine) routines;
    uint32_t first[PAGE]; /* by the place in a page, like `next` */

    /* What was found last, since addresses come a function at a time. */
    Dwarf_Die unit, function;
    bool has_function;
    Dwarf_Addr wanted;
};

static bool list_routines(struct pg_debug_info *info)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(info->elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        Elf_Data *data =
            gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(info->elf, header.sh_link, symbol.st_name);
            uint32_t *first = &info->first[symbol.st_value % PAGE];
            if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !name)
                continue;
            if (!PG_PUSH(info->arena, &info->routines, (struct routine){symbol.st_value, symbol.st_size, name, *first}))
                return false;
            *first = (uint32_t)info->routines.count;
        }
    }
    return true;
}

struct pg_debug_info *pg_debug_info_open(struct pg_arena *arena, const char *binary)
{
    struct pg_debug_info *info = PG_NEW(arena, struct pg_debug_info, 1);
    if (!info)
        return NULL;
    info->arena = arena;
    info->fd = open(binary, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (info->fd >= 0 && fstat(info->fd, &info->status) == 0 && elf_version(EV_CURRENT) != EV_NONE &&
        (info->elf = elf_begin(info->fd, ELF_C_READ_MMAP, NULL)) &&
        (info->dwarf = dwarf_begin_elf(info->elf, DWARF_C_READ, NULL)) && list_routines(info))
        return info;
    pg_debug_info_close(info);
    return NULL;
}

void pg_debug_info_close(struct pg_debug_info *info)
{
    if (!info)
        return;
    dwarf_end(info->dwarf);
    elf_end(info->elf);
    if (info->fd >= 0)
        close(info->fd);
}

static bool is_at_offset(Elf *elf, uint64_t address, uint64_t offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset == offset;
    return false;
}

/* perf gives an offset in the file for the frames of a stack, but an address in memory for a lone one. Wherever the
 * binary was loaded, that has the right place in its page, and the name settles the rest. */
static const struct routine *find_routine(const struct pg_debug_info *info, const struct pg_address *address,
                                          struct pg_str name)
{
    uint64_t start = address->address - address->offset;
    const struct routine *named = NULL, *routine;
    bool ambiguous = false;
    for (uint32_t id = info->first[start % PAGE]; id > 0; id = routine->next) {
        routine = &info->routines.items[id - 1];
        if (address->offset >= routine->size)
            continue;
        if (routine->start == start || is_at_offset(info->elf, routine->start, start))
            return routine;
        if (name.len > 0 && memmem(routine->name, strlen(routine->name), name.ptr, name.len)) {
            ambiguous |= named && named->start != routine->start;
            named = routine;
        }
    }
    return ambiguous ? NULL : named;
}

static int try_function(Dwarf_Die *function, void *state)
{
    struct pg_debug_info *info = state;
    info->function = *function;
    info->has_function = dwarf_haspc(function, info->wanted) > 0;
    return info->has_function ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* Clang writes no table of address ranges, so each unit is asked. */
static bool find_function(struct pg_debug_info *info, Dwarf_Addr pc)
{
    info->wanted = pc;
    info->has_function = info->has_function && dwarf_haspc(&info->function, pc) > 0;
    for (Dwarf_CU *unit = NULL;
         !info->has_function && dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &info->unit, NULL) == 0;)
        if (dwarf_haspc(&info->unit, pc) > 0)
            dwarf_getfuncs(&info->unit, try_function, info, 0);
    return info->has_function;
}

/* Moves on to the inlined call within *scope that holds `pc`, through any blocks. */
static bool enter_inlined(Dwarf_Die *scope, Dwarf_Addr pc)
{
    Dwarf_Die at = *scope;
    for (size_t depth = 0; depth < MOST_SCOPES && dwarf_child(&at, &at) == 0; depth++) {
        while (dwarf_haspc(&at, pc) <= 0)
            if (dwarf_siblingof(&at, &at) != 0)
                return false;
        if (dwarf_tag(&at) == DW_TAG_inlined_subroutine) {
            *scope = at;
            return true;
        }
    }
    return false;
}

/* The place that a pair of attributes gives. Each unit numbers its own files, and DWARF 5 from 0. */
static struct pg_position position_in(Dwarf_Die *die, unsigned file_name, unsigned line_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &line) != 0 ||
        dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &file) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct pg_position){0};
    return (struct pg_position){dwarf_filesrc(files, file, NULL, NULL), (uint32_t)line};
}

static bool add_position(struct pg_debug_info *info, struct pg_position position, struct pg_positions *positions)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&info->unit, DW_AT_comp_dir, &attribute));
    const char *given = position.file ? position.file : "";
    char *file = folder && given[0] && given[0] != '/' ? pg_arena_printf(info->arena, "%s/%s", folder, given)
                                                       : pg_arena_strdup(info->arena, given);
    if (!file)
        return false;
    file[pg_redact(file, strlen(file))] = '\0';
    return PG_PUSH(info->arena, positions, (struct pg_position){file, file[0] ? position.line : 0});
}

bool pg_debug_info_find(struct pg_debug_info *info, const struct pg_address *address, struct pg_str name,
                        struct pg_positions *positions)
{
    const struct routine *routine = find_routine(info, address, name);
    Dwarf_Addr pc = routine ? routine->start + address->offset : 0;
    if (!routine || address->modified != pg_modified(&info->status) || !find_function(info, pc))
        return true;
    Dwarf_Die scope = info->function;
    for (uint32_t depth = 0; depth < address->depth; depth++)
        if (!enter_inlined(&scope, pc))
            return true;
    if (!add_position(info, position_in(&scope, DW_AT_decl_file, DW_AT_decl_line), positions))
        return false;
    while (positions->count < MOST_SCOPES && enter_inlined(&scope, pc))
        if (!add_position(info, position_in(&scope, DW_AT_call_file, DW_AT_call_line), positions))
            return false;
    Dwarf_Line *row = dwarf_getsrc_die(&info->unit, pc);
    int line = 0;
    bool known = row && dwarf_lineno(row, &line) == 0 && line > 0;
    return add_position(info, (struct pg_position){known ? dwarf_linesrc(row, NULL, NULL) : NULL, (uint32_t)line},
                        positions);
}
