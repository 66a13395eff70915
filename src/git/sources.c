#include "git/sources.h"

#include "base/hash.h"
#include "base/output.h"
#include "base/process.h"

#include <unistd.h>

/* A git that reads the part's repository, but works on another folder and index. Settings that would leave files out,
 * write to the user's repository or start other programs are turned off. */
static struct pg_git git_for(struct pg_git *outer, const struct pg_sources_part *part, const char *folder,
                             const char *index)
{
    const char *objects = part->objects ? part->objects : part->repository.objects;
    /* clang-format off */
    const char *const words[] = {
        "env", pg_git_printf(outer, "GIT_INDEX_FILE=%s", index), pg_git_printf(outer, "GIT_OBJECT_DIRECTORY=%s", objects),
        "git", "--literal-pathspecs", "-C", folder, "--git-dir", part->repository.git_dir, "--work-tree", folder,
        "-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "core.splitIndex=false",
        "-c", "core.fsmonitor=", "-c", "core.ignoreStat=false", "-c", "core.safecrlf=false", "-c", "core.compression=0",
        "-c", "submodule.recurse=false", "-c", "core.hooksPath=/dev/null", NULL};
    /* clang-format on */
    struct pg_git git = *outer;
    pg_git_launch_as(&git, words);
    return git;
}

static bool write_file(struct pg_git *git, const char *folder, const char *name, const char *line)
{
    struct pg_output out;
    const char *path = pg_git_printf(git, "%s/%s", folder, name);
    if (git->failed || !pg_output_to_file(&out, git->arena, path, git->err))
        return false;
    pg_printf(&out, "%s\n", line);
    return pg_output_finish(&out, git->err);
}

/* With its time, by which git tells whether the index is as new as a file. */
static bool copy_if_there(struct pg_git *git, const char *from, const char *to)
{
    struct pg_process_result result;
    if (git->failed || access(from, F_OK) != 0)
        return !git->failed;
    const char *const argv[] = {"cp", "--preserve=timestamps", from, to, NULL};
    return pg_process_run(git->arena, argv, &result, git->err) &&
           (result.status == 0 || pg_fail(git->err, from, 0, NULL, "cannot copy it (%s)", result.last_message.ptr));
}

static bool borrow_objects(struct pg_git *git, const struct pg_repository *repository, const char *objects)
{
    const char *info = pg_git_printf(git, "%s/info", objects);
    return !git->failed && pg_make_folders(git->arena, info, git->err) &&
           write_file(git, info, "alternates", repository->objects);
}

/* Git does not look at files marked assume-unchanged or skip-worktree, so an edit to one would go unmeasured. Those
 * that a sparse checkout left out keep their mark, and so their committed content. */
static bool unmark_files(struct pg_git *git, const char *top)
{
    struct pg_str entries;
    if (!pg_git_read(git, (const char *const[]){"ls-files", "-v", "-z", NULL}, &entries))
        return false;
    PG_VEC(const char *) words = {0};
    bool ok = PG_PUSH(git->arena, &words, "update-index") && PG_PUSH(git->arena, &words, "") &&
              PG_PUSH(git->arena, &words, "--");
    size_t first = words.count;
    while (ok && entries.len > strlen("H ")) {
        const char *entry = pg_str_take_until(&entries, '\0').ptr, *path = entry + strlen("H ");
        bool skipped = entry[0] == 'S' || entry[0] == 's';
        if (skipped ? access(pg_git_printf(git, "%s/%s", top, path), F_OK) == 0 : entry[0] == 'h')
            ok = PG_PUSH(git->arena, &words, path);
    }
    if (ok && words.count == first)
        return true;
    if (!ok || !PG_PUSH(git->arena, &words, NULL)) {
        git->failed = true;
        return pg_fail_memory(git->err);
    }
    words.items[1] = "--no-assume-unchanged";
    ok = pg_git_run(git, words.items);
    words.items[1] = "--no-skip-worktree";
    return ok && pg_git_run(git, words.items);
}

/* As `git add --all` would, but into an index and an object store of its own. */
static bool hash_work(struct pg_git *outer, struct pg_sources_part *part, const char *scratch)
{
    const char *top = part->repository.top, *index = pg_git_printf(outer, "%s/index", scratch);
    part->objects = pg_git_printf(outer, "%s/objects", scratch);
    if (!borrow_objects(outer, &part->repository, part->objects) ||
        !copy_if_there(outer, part->repository.index, index))
        return false;
    struct pg_git git = git_for(outer, part, top, index);
    if (!(part->commit = pg_git_commit(&git, "HEAD")))
        return !git.failed && pg_fail(git.err, top, 0, "commit first", "the repository has no commit");
    if (unmark_files(&git, top) && pg_git_ask(&git, "add", "--all"))
        part->tree = pg_git_ask(&git, "write-tree");
    return part->tree || (!git.failed && pg_fail(git.err, top, 0, "mend that, or list the file in .gitignore",
                                                 "git cannot read the working tree (%s)", git.complaint));
}

static struct pg_git reader_of(struct pg_git *outer, const struct pg_sources_part *part)
{
    return git_for(outer, part, "/", part->repository.index);
}

static bool hash_commit(struct pg_git *outer, struct pg_sources_part *part)
{
    struct pg_git git = reader_of(outer, part);
    part->tree = pg_git_ask(&git, "rev-parse", "--verify", "--quiet", pg_git_printf(&git, "%s^{tree}", part->commit));
    return part->tree ||
           (!git.failed &&
            pg_fail(git.err, part->path, 0, "run `git fetch` there, with --unshallow if the clone is shallow",
                    "the %s lacks the commit %.*s", part->path[0] ? "submodule" : "repository",
                    PG_SHORT_COMMIT(part->commit)));
}

/* Entries read "160000 commit HASH\tPATH\0". */
static bool add_submodules(struct pg_git *outer, struct pg_sources *sources, struct pg_sources_part parent)
{
    struct pg_git git = reader_of(outer, &parent);
    struct pg_str entries;
    if (!pg_git_read(&git, (const char *const[]){"ls-tree", "-r", "-d", "-z", parent.tree, NULL}, &entries))
        return !git.failed &&
               pg_fail(git.err, NULL, 0, "`git fsck` may tell more", "git cannot list the commit %.*s (%s)",
                       PG_SHORT_COMMIT(parent.commit), git.complaint);
    while (entries.len > 0) {
        struct pg_str path = pg_str_take_until(&entries, '\0'), hash = pg_str_take_until(&path, '\t');
        if (!pg_str_cut_prefix(&hash, "160000 commit "))
            continue;
        struct pg_sources_part part = {.path = pg_git_printf(&git, "%s%s/", parent.path, path.ptr),
                                       .commit = pg_git_printf(&git, "%.*s", (int)hash.len, hash.ptr)};
        if (pg_submodule_open(&git, &parent.repository, parent.tree, path.ptr, &part.repository)
                ? !PG_PUSH(git.arena, &sources->parts, part)
                : !PG_PUSH(git.arena, &sources->unfetched, part.path))
            return pg_fail_memory(git.err);
    }
    return !git.failed;
}

static bool gather(struct pg_git *git, struct pg_sources *sources, struct pg_sources_part project)
{
    if (!PG_PUSH(git->arena, &sources->parts, project))
        return pg_fail_memory(git->err);
    for (size_t i = 0; i < sources->parts.count; i++) {
        struct pg_sources_part *part = &sources->parts.items[i];
        bool ok = sources->scratch && part->repository.top
                      ? hash_work(git, part, pg_git_printf(git, "%s/%zu", sources->scratch, i))
                      : hash_commit(git, part);
        if (!ok || !add_submodules(git, sources, *part))
            return false;
    }
    return true;
}

bool pg_sources_of_commit(struct pg_git *git, const struct pg_repository *repository, const char *commit,
                          struct pg_sources *sources)
{
    *sources = (struct pg_sources){0};
    return gather(git, sources, (struct pg_sources_part){.repository = *repository, .path = "", .commit = commit});
}

bool pg_sources_of_work(struct pg_git *git, const struct pg_repository *repository, const char *scratch,
                        struct pg_sources *sources)
{
    *sources = (struct pg_sources){.scratch = scratch};
    return gather(git, sources, (struct pg_sources_part){.repository = *repository, .path = ""});
}

bool pg_sources_have(struct pg_git *git, const struct pg_sources *sources, const char *path)
{
    struct pg_git reader = reader_of(git, sources->parts.items);
    const char *listed = pg_git_ask(&reader, "ls-tree", "--full-tree", sources->parts.items->tree, "--", path);
    git->failed |= reader.failed;
    return listed && listed[0];
}

static bool fail_to_compare(struct pg_git *outer, const struct pg_git *git)
{
    outer->failed |= git->failed;
    return !git->failed && pg_fail(git->err, NULL, 0, "`git fsck` may tell more",
                                   "git cannot set a commit against the working tree (%s)", git->complaint);
}

bool pg_sources_added_since(struct pg_git *outer, const struct pg_sources *work, const char *commit,
                            struct pg_paths *paths)
{
    struct pg_git git = reader_of(outer, work->parts.items);
    const char *const words[] = {
        "diff-tree", "-r", "-z", "-M", "--name-only", "--diff-filter=A", commit, work->parts.items->tree, NULL};
    struct pg_str names;
    if (!pg_git_read(&git, words, &names))
        return fail_to_compare(outer, &git);
    while (names.len > 0)
        if (!PG_PUSH(git.arena, paths, pg_str_take_until(&names, '\0').ptr))
            return pg_fail_memory(git.err);
    return true;
}

/* Entries read ":MODE MODE HASH HASH STATUS\0PATH\0", the commit's before the working tree's. */
bool pg_sources_take(struct pg_git *outer, struct pg_sources *sources, const struct pg_sources *work,
                     const struct pg_paths *paths, bool replace)
{
    struct pg_sources_part *part = sources->parts.items;
    if (paths->count == 0)
        return true;
    part->objects = work->parts.items->objects;
    struct pg_git git = git_for(outer, part, "/", pg_git_printf(outer, "%s/taken", work->scratch));
    const char *const diff[] = {
        "diff-tree", "-r", "-z", replace ? "--diff-filter=AMT" : "--diff-filter=A", part->tree, work->parts.items->tree,
        NULL};
    struct pg_strings wanted = {0};
    struct pg_paths words = {0};
    struct pg_str entries;
    for (size_t i = 0; i < paths->count; i++)
        pg_strings_intern(git.arena, &wanted, pg_str_of(paths->items[i]));
    if (!pg_git_read(&git, diff, &entries))
        return fail_to_compare(outer, &git);
    (void)(PG_PUSH(git.arena, &words, "update-index") && PG_PUSH(git.arena, &words, "--add") &&
           PG_PUSH(git.arena, &words, "--replace"));
    while (entries.len > 0) {
        struct pg_str fields = pg_str_take_until(&entries, '\0'), path = pg_str_take_until(&entries, '\0'), field[4];
        for (size_t i = 0; i < PG_COUNT(field); i++)
            field[i] = pg_str_take_word(&fields);
        if (pg_strings_find(&wanted, path) != PG_NONE && PG_PUSH(git.arena, &words, "--cacheinfo"))
            (void)PG_PUSH(git.arena, &words,
                          pg_git_printf(&git, "%.*s,%.*s,%s", (int)field[1].len, field[1].ptr, (int)field[3].len,
                                        field[3].ptr, path.ptr));
    }
    if (!PG_PUSH(git.arena, &words, NULL) || git.arena->failed)
        return pg_fail_memory(git.err);
    part->tree = pg_git_ask(&git, "read-tree", part->tree) && pg_git_run(&git, words.items)
                     ? pg_git_ask(&git, "write-tree")
                     : NULL;
    return part->tree || fail_to_compare(outer, &git);
}

bool pg_sources_same_files(const struct pg_sources *a, const struct pg_sources *b)
{
    bool same = a->parts.count == b->parts.count;
    for (size_t i = 0; same && i < a->parts.count; i++)
        same = strcmp(a->parts.items[i].tree, b->parts.items[i].tree) == 0;
    return same;
}

/* The layout is that of gitrepository-layout(5). `git clone --shared` would copy a shallow repository whole. */
static bool write_repository(struct pg_git *git, const struct pg_sources_part *part, const char *git_dir)
{
    const struct pg_repository *from = &part->repository;
    const char *tags = pg_git_ask(git, "show-ref", "--tags");
    const char *config =
        pg_git_printf(git, "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = %s", from->hash_name);
    return write_file(git, git_dir, "HEAD", part->commit) &&
           (strcmp(from->hash_name, "sha1") == 0 || write_file(git, git_dir, "config", config)) &&
           (!tags || write_file(git, git_dir, "packed-refs", tags)) &&
           borrow_objects(git, from, pg_git_printf(git, "%s/objects", git_dir)) &&
           copy_if_there(git, pg_git_printf(git, "%s/shallow", from->common_dir), git_dir);
}

static bool write_part(struct pg_git *outer, const struct pg_sources_part *part, const char *folder)
{
    const char *git_dir = pg_git_printf(outer, "%s.git", folder), *refs = pg_git_printf(outer, "%s/refs", git_dir);
    struct pg_git git = git_for(outer, part, folder, pg_git_printf(outer, "%s/index", git_dir));
    if (git.failed || !pg_make_folders(git.arena, refs, git.err) || !write_repository(&git, part, git_dir))
        return false;
    /* The second step leaves uncommitted files out of the index, since their objects will be gone. */
    if (pg_git_ask(&git, "read-tree", "--reset", "-u", part->tree) &&
        (!part->objects || pg_git_ask(&git, "read-tree", "--reset", part->commit)))
        return true;
    return !git.failed &&
           pg_fail(git.err, part->path, 0, "with Git LFS or a partial clone, check that the remote can be reached",
                   "git cannot write out the files of %.*s (%s)", PG_SHORT_COMMIT(part->commit), git.complaint);
}

bool pg_sources_write(struct pg_git *git, const struct pg_sources *sources, const char *folder)
{
    for (const struct pg_sources_part *part = sources->parts.items; part < sources->parts.items + sources->parts.count;
         part++)
        if (!write_part(git, part, pg_git_printf(git, "%s/%s", folder, part->path)))
            return false;
    return true;
}
