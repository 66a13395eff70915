"""Adds to the checkout's .git what `profgate check` needs and the service left out. No branch, tag or file changes."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from git import Repository, as_variables
from settings import Failure

FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")


def is_shallow(repository: Repository) -> bool:
    return repository.git("rev-parse", "--is-shallow-repository") == "true"


def fetch_commit(repository: Repository, commit: str, *sources: str) -> None:
    """From the first source that has it. A depth would cut the history of a commit that is there already."""
    if repository.attempt("cat-file", "-e", f"{commit}^{{tree}}").returncode == 0:
        return
    depth = ["--depth=1"] if is_shallow(repository) else []
    complaints = []
    for source in sources:
        done = repository.attempt(*FETCH, *depth, "--", source, commit)
        if done.returncode == 0:
            return
        complaints.append(done.stderr.strip())
    raise Failure(f"cannot fetch commit {commit[:12]} into {repository.folder.name}: {complaints[0]}")


def submodule_address(written: str, parent: str) -> str:
    """As actions/checkout does, an SSH address on the same server becomes one that the token opens."""
    if written.startswith(("./", "../")):
        return urljoin(f"{parent}/", written)
    server = urlsplit(parent)
    ssh = re.fullmatch(rf"(?:ssh://)?[^@/]+@{re.escape(server.hostname or '')}(?::\d+/|:|/)(.+)", written)
    return f"{server.scheme}://{server.netloc}/{ssh[1]}" if ssh else written


def pinned(repository: Repository, commit: str) -> dict[str, str]:
    """The commit of each submodule, by its path."""
    entries = (entry.split("\t", 1) for entry in repository.git("ls-tree", "-r", "-d", "-z", commit).split("\0")[:-1])
    return {path: facts.split()[2] for facts, path in entries if facts.startswith("160000 ")}


def submodules(repository: Repository, commit: str, url: str) -> Iterator[tuple[Repository, str, str]]:
    """Those of `commit`, each with its commit and address, except the ones that the checkout chose to leave empty."""
    listed = repository.attempt("config", "-z", "--blob", f"{commit}:.gitmodules", "--list").stdout
    keys = {key: value for key, _, value in (entry.partition("\n") for entry in listed.split("\0"))}
    names = {path: key.removesuffix(".path") for key, path in keys.items() if key.endswith(".path")}
    for path, pin in pinned(repository, commit).items() if names else ():
        name, folder = names.get(path, ""), repository.folder / path
        if f"{name}.url" not in keys or ".." in name.removeprefix("submodule.").split("/"):
            continue
        if not (folder / ".git").exists():
            if repository.attempt("rev-parse", "--quiet", "--verify", f"HEAD:{path}").returncode == 0:
                continue
            # The change removes or moves it. This is where git and profgate look for such a one.
            place = repository.git("rev-parse", "--git-path", f"modules/{name.removeprefix('submodule.')}")
            folder = repository.folder / place
            if not folder.exists():
                hash_name = repository.git("rev-parse", "--show-object-format")
                repository.git("init", "--quiet", "--bare", "--template=", f"--object-format={hash_name}", str(folder))
        yield Repository(folder, repository.remote), pin, submodule_address(keys[f"{name}.url"], url)


def fetch_with_submodules(repository: Repository, commit: str, url: str) -> Iterator[tuple[Repository, str, str]]:
    """The checkout's own remote comes second: it may have an SSH key for what the token does not open."""
    fetch_commit(repository, commit, url, "origin")
    yield repository, commit, url
    for submodule in submodules(repository, commit, url):
        yield from fetch_with_submodules(*submodule)


def uses_lfs(repository: Repository, commit: str) -> bool:
    return repository.attempt("grep", "--quiet", "filter=lfs", commit, "--", ":(glob)**/.gitattributes").returncode == 0


def fetch_large_files(parts: list[tuple[Repository, str, str]]) -> dict[str, str]:
    """Both sides get the LFS files that the checkout has, and pointers where it has pointers."""
    parts = [part for part in parts if uses_lfs(*part[:2])]
    listed = "".join(repository.attempt("lfs", "ls-files").stdout for repository, _, _ in parts)
    pointers = re.findall(r"(?m)^\w+ - (.+)$", listed)
    if not parts or parts[0][0].attempt("config", "--get-regexp", r"^filter\.lfs\.").returncode != 0:
        return {}
    if pointers and len(pointers) == listed.count("\n"):
        return {"GIT_LFS_SKIP_SMUDGE": "1"}
    left_out = ",".join("/" + re.sub(r"[][,*\\]", "?", path) for path in pointers)
    for repository, commit, url in parts:
        if repository.attempt("lfs", "fetch", f"--exclude={left_out}", url, commit).returncode != 0:
            repository.git("lfs", "fetch", f"--exclude={left_out}", "origin", commit)
    return as_variables([("lfs.fetchExclude", left_out)]) if left_out else {}


def fetch_files(repository: Repository, commit: str, url: str) -> dict[str, str]:
    """Returns the variables under which profgate writes out both sides as the checkout was written."""
    return fetch_large_files(list(fetch_with_submodules(repository, commit, url)))


def fetch_ancestors(repository: Repository, commit: str, url: str) -> dict[str, str]:
    """Likewise, where any ancestor may be the other side."""
    parts = list(fetch_with_submodules(repository, commit, url))
    for part, pin, address in parts:
        if is_shallow(part) and part.attempt(*FETCH, "--unshallow", "--", address, pin).returncode != 0:
            part.git(*FETCH, "--unshallow", "origin", pin)
    return fetch_large_files(parts)
