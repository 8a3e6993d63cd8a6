"""The files that plugins read as they run, so that no cached number outlives an edit to one."""

import os
import sys
import sysconfig
import traceback
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from stat import S_ISREG
from typing import Any

from coreset_bench.sweep.fingerprint import CORE, is_installed, module_files

ABSENT = "absent"
_SYSTEM = "/proc/", "/sys/", "/dev/", sysconfig.get_path("stdlib")

# Both are by each top-level module that was on the stack.
_read: dict[str, dict[str, str]] = defaultdict(dict)
_written: dict[str, dict[str, str]] = defaultdict(dict)


@cache
def watch_files() -> None:
    sys.addaudithook(_note)


def files_read(modules: Collection[str]) -> dict[str, str]:
    """The stamps of what these modules have read so far, less their own code and output."""
    plugins = {*modules} - {CORE}
    read = {file: stamp for name in plugins for file, stamp in [*_read[name].items()]}
    others = set(read).difference(*(_written[name] for name in plugins), *map(_code, modules))
    # What it read and then deleted, such as a program's output, was its own scratch.
    others = {file for file in others if read[file] == ABSENT or _stamp(file) != ABSENT}
    # A copy of the project must look at its own files.
    return {file.removeprefix(f"{Path.cwd()}/"): read[file] for file in others}


def unchanged(stamps: dict[str, str]) -> bool:
    return all(_stamp(file) == stamp for file, stamp in stamps.items())


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], int):
        return
    name, _, flags = arguments
    file = str(Path(os.fsdecode(name)).absolute())
    if file.startswith(_SYSTEM) or is_installed(Path(file)):
        return
    with suppress(ValueError):
        file = source_from_cache(file)
    stamp, notes = _stamp(file), _written if flags & (os.O_WRONLY | os.O_RDWR) else _read
    for frame, _ in traceback.walk_stack(sys._getframe()):
        notes[str(frame.f_globals.get("__name__")).partition(".")[0]][file] = stamp


def _stamp(file: str) -> str:
    with suppress(OSError):
        if S_ISREG((found := Path(file).stat()).st_mode):
            return f"{found.st_size} {found.st_mtime_ns}"
    return ABSENT


@cache
def _code(module: str) -> set[str]:
    return set(map(str, module_files(module).values()))
