"""Hashes of the code behind a result, so that no cached number outlives an edit."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from typing import Any

from coreset_bench.errors import InputError
from coreset_bench.kernels import native
from coreset_bench.model import Algorithm
from coreset_bench.model.parameters import Plugin
from coreset_bench.registry import Registry
from coreset_bench.sweep.code_text import code_hash
from coreset_bench.sweep.selection import digest

CORE = "coreset_bench"
_CORE_LIBRARIES = ("numpy",)
_PRESENTATION = ("cli/", "report/")  # These parts of the core compute no result.
_NATIVE = (".so", ".pyd", ".dylib")


@dataclass(frozen=True)
class Code:
    key: str
    """Covers source, binaries and libraries."""
    sources: dict[str, str]
    """The hash of each top-level module's Python source, which a worker's must match."""

    def joined(self, *others: "Code") -> "Code":
        parts = self, *others
        sources = {name: source for part in parts for name, source in part.sources.items()}
        return Code(digest(sorted({part.key for part in parts})), sources)


class Fingerprints:
    """Reads each file once, so make a new one for each run."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._plugins: dict[tuple[str, str], Code] = {}
        self._declared = cache(_declared_code)
        built = [
            Path(str(native.double.__file__)).with_name("compiled.sha256").read_text(),
            *map(metadata.version, _CORE_LIBRARIES),
        ]
        sources = {CORE: source_hash(CORE)}
        self._core = Code(digest(sources, built, sys.version_info[:2]), sources)
        self.owners = {"coreset-bench", *_CORE_LIBRARIES}
        """The distributions and files that the code came from."""

    def of(self, *items: Plugin) -> Code:
        """The core's code, and that of the items and of any plugins among their parameters."""
        return self._core.joined(*(code for item in items for code in self._of_item(item)))

    def files_beside(self, drafts: tuple[Path, ...]) -> dict[str, Path]:
        """The drafts and their helper modules that `of` has met, by relative path."""
        names = {name for code in self._plugins.values() for name in code.sources}
        return {
            file.relative_to(folder).as_posix(): file
            for folder in {draft.resolve().parent for draft in drafts}
            for name in names
            for part, file in module_files(name).items()
            if (file == folder / name / part if part else file.parent == folder)
        }

    def _of_item(self, item: Plugin) -> Iterator[Code]:
        shelves = self._registry.shelves.values()
        shelf = next(each for each in shelves if isinstance(item, each.type))
        for entry in shelf.entries.get(item.name, ()):
            module = getattr(entry.plugin, "__module__", None) or vars(entry.plugin)["__name__"]
            root = module.partition(".")[0], entry.owner
            if root not in self._plugins:
                self._plugins[root] = _plugin_code(*root)
                self.owners.add(entry.owner)
            yield self._plugins[root]
        for file in item.files if isinstance(item, Algorithm) else ():
            yield self._declared(item.name, Path(file))
        for value in item.params.values():
            if isinstance(value, Plugin):
                yield from self._of_item(value)


def _declared_code(owner: str, path: Path) -> Code:
    """By content, so that a rebuild which changes nothing reruns nothing."""
    hashes = []
    try:
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            with file.open("rb") as content:
                hashes += [
                    str(file.relative_to(path)),
                    hashlib.file_digest(content, "sha256").hexdigest(),
                ]
    except OSError as error:
        raise InputError(f"{owner} depends on the file {path}: {error.strerror}") from None
    return Code(digest(path.name, hashes), {})


def _plugin_code(root: str, owner: str) -> Code:
    """Follows import statements wherever they stand, since a helper may be imported late."""
    sources: dict[str, str] = {}
    built: dict[str, str] = {}
    waiting = [root]
    while waiting:
        name = waiting.pop()
        if name in built or name in (CORE, *_CORE_LIBRARIES) or name in sys.stdlib_module_names:
            continue
        files = module_files(name)
        if name != root and _is_library(name, files, owner):
            # Too large to read on every run; any new release changes a size.
            built[name] = digest([(part, file.stat().st_size) for part, file in files.items()])
            continue
        built[name] = _hash_files(name, _NATIVE)
        if files:
            sources[name] = source_hash(name)
        for file in files.values():
            if file.suffix == ".py":
                drop_stale_bytecode(file)
                waiting += _imports(file)
    return Code(digest(sorted(sources.items()), sorted(built.items())), sources)


def source_hash(name: str) -> str:
    """In the core, comments and docstrings do not count. A plugin might read its own."""
    if name != CORE:
        return _hash_files(name, (".py",))
    python = {part: file for part, file in module_files(CORE).items() if part.endswith(".py")}
    return code_hash([python[part] for part in python if not part.startswith(_PRESENTATION)])


def _hash_files(name: str, suffixes: tuple[str, ...]) -> str:
    return digest(
        *(
            (part, hashlib.sha256(file.read_bytes()).hexdigest())
            for part, file in module_files(name).items()
            if file.suffix in suffixes
        )
    )


def module_files(name: str) -> dict[str, Path]:
    """A top-level module's code, by its path within the package. It imports nothing."""
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec is None:
        return {}
    if not spec.submodule_search_locations:
        return {"": Path(spec.origin)} if spec.has_location and spec.origin else {}
    found = {
        file.relative_to(folder).as_posix(): file
        for folder in spec.submodule_search_locations
        for file in Path(folder).rglob("*")
        if file.suffix in (".py", *_NATIVE) and file.is_file()
    }
    return dict(sorted(found.items()))


def is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _is_library(name: str, files: dict[str, Path], owner: str) -> bool:
    """Whether another distribution installed it."""
    if not any(map(is_installed, files.values())):
        return False
    with suppress(metadata.PackageNotFoundError):
        return all(
            file.parts[0].removesuffix(".py") != name for file in metadata.files(owner) or ()
        )
    return True


def _imports(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(source := file.read_bytes())
    except (SyntaxError, ValueError):
        return  # Then it cannot run either.
    dynamic = b"import_module" in source or b"__import__" in source
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        if dynamic or not isinstance(node, ast.expr):  # Most of a tree is expressions.
            nodes += ast.iter_child_nodes(node)
        names: list[Any] = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names = [node.module]
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            names = [node.args[0].value] if called in ("import_module", "__import__") else []
        yield from filter(None, (str(name).partition(".")[0] for name in names))


def drop_stale_bytecode(file: Path) -> None:
    """Python trusts a .pyc after an edit that keeps the file's size and its time in seconds."""
    compiled = Path(cache_from_source(str(file)))
    with suppress(OSError):
        if compiled.stat().st_mtime_ns < file.stat().st_mtime_ns:
            compiled.unlink()
