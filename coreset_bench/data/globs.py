"""Which files a name or glob stands for, and what their folders say of them."""

import glob
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from statistics import mode
from urllib.parse import unquote

from coreset_bench.data.formats import PARQUET, format_of
from coreset_bench.data.table import brief
from coreset_bench.errors import InputError

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")  # So 007 stays text.


def find_files(path: str | os.PathLike[str]) -> list[Path]:
    """The file of that name, a folder's Parquet parts, or a glob's matches, in order of name."""
    pattern = _expanded(path)
    if pattern and Path(pattern).is_dir():
        return _parts(Path(pattern))
    names = glob.glob(pattern, recursive=True) if is_glob(path) else [pattern]  # noqa: PTH207
    if files := sorted({Path(name) for name in names if Path(name).is_file()}):
        return files
    if names:
        raise InputError(f"{path} is not a regular file")
    raise InputError(f"{path}: there is no such file")


def markers(path: str | os.PathLike[str]) -> list[str]:
    """What a folder's writer left beside the parts, such as _SUCCESS."""
    folder = Path(_expanded(path))
    return sorted(each.name for each in folder.glob("_*") if each.is_file())


def _parts(folder: Path) -> list[Path]:
    pattern = Path(glob.escape(str(folder)), "**", "*")  # This glob passes over hidden names.
    found = sorted(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
    for each in found:
        if each.is_dir() and re.fullmatch("_[^=]*|metadata", each.name):
            raise InputError(
                f"{folder} holds {each.name}, so some parts may be stale or unfinished; "
                "export the table as plain Parquet"
            )
    files = [each for each in found if each.is_file() and not each.name.startswith("_")]
    others = [each for each in files if format_of(each) not in PARQUET]
    if files and not others:
        return files
    cause = f"holds {brief(others[0].name)}, which is not Parquet" if others else "holds no files"
    if not (suffixes := [each.suffix for each in files]):
        raise InputError(f"{folder} {cause}")
    example = str(pattern.with_name(f"*{mode(suffixes)}"))
    raise InputError(f"the folder {folder} {cause}; give a glob, as in {example!r}")


def is_glob(path: str | os.PathLike[str]) -> bool:
    """It stands for any number of files, as a folder does too."""
    return not os.path.lexists(_expanded(path)) or Path(_expanded(path)).is_dir()


def would_match(pattern: str, path: Path) -> bool:
    """Whether the glob would find a new file in an existing folder, by any route to that folder."""
    if Path(_expanded(pattern)).is_dir():
        pattern = str(Path(glob.escape(_expanded(pattern)), "**"))
    above, name = os.path.split(_expanded(pattern))
    if name == "**":
        above, name = _expanded(pattern), "*"
    if not fnmatch(path.name, name) or (path.name.startswith(".") and not name.startswith(".")):
        return False
    folders = glob.iglob(os.path.join(".", above, ""), recursive=True)  # noqa: PTH118, PTH207
    return any(map(path.parent.resolve().samefile, folders))


def partition_keys(paths: Sequence[Path]) -> dict[str, Sequence[str | int | None]]:
    """Each key of Hive's folders, as in region=north/, with its value for each file."""
    found = [dict(re.findall(r"(?:^|/)([^/=]+)=([^/]*)(?=/)", path.as_posix())) for path in paths]
    columns: dict[str, Sequence[str | int | None]] = {}
    for key in dict.fromkeys(key for keys in found for key in keys):
        texts = [unquote(keys.get(key, HIVE_NULL)) for keys in found]
        kind = int if all(WHOLE.fullmatch(text) for text in texts if text != HIVE_NULL) else str
        columns[unquote(key)] = [None if text == HIVE_NULL else kind(text) for text in texts]
    return columns


def _expanded(path: str | os.PathLike[str]) -> str:
    return os.path.expanduser(path)  # noqa: PTH111  Path would drop parts of a pattern.
