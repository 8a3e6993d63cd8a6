"""What a user can say about a file, on the command line or in a config."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from coreset_bench.errors import InputError
from coreset_bench.model.parameters import Range, fill, parameters_of

Rows = Annotated[int, Range(0, 1_000_000)]


@dataclass(frozen=True)
class ReadOptions:
    columns: str | int | Sequence[str | int] | None = None
    weight: str | int | None = None
    skip_rows: Rows = 0
    skip_last: Rows | None = None
    """0 says that the last row is a point, even if it looks like totals."""
    header: bool | None = None
    separator: str | None = None
    quotes: bool | None = None
    """False makes a quote a character like any other. True trusts every pair of them."""
    decimal_comma: bool = False
    encoding: str = "utf-8"
    sheet: str | int | None = None
    layout: Literal["wide", "long"] | None = None
    """Of a matrix of distances."""
    zero_diagonal: bool | None = None
    """Of a matrix that lacks them: each row is at 0 from the site of its own name."""
    exact_names: bool = False
    """Of pairs: names that differ only in case or punctuation are different places."""
    label: str | int | None = None
    """A column of true classes, which is no coordinate. Only a config has one."""
    as_flags: bool = False
    """Messages name an option as the command line spells it, not as a config does."""

    def spell(self, option: str, value: object) -> str:
        """An option with its value, as the user would write it."""
        if not self.as_flags:
            text = f"[{', '.join(value)}]" if isinstance(value, list) else str(value)
            text = repr(text) if text in (",", "|") else text  # YAML needs it quoted.
            return f"`{option}: {text.lower() if isinstance(value, bool) else text}`"
        flag = option.replace("_", "-")
        if isinstance(value, bool):
            return f"--{flag}" if value else f"--no-{flag}"
        text = ",".join(value) if isinstance(value, list) else str(value)
        plain = all(letter.isalnum() or letter in ",-_." for letter in text)
        return f"--{flag} {text if plain else repr(text)}"


READ_OPTIONS = {
    name: parameter
    for name, parameter in parameters_of(ReadOptions).items()
    if name not in ("label", "as_flags")
}


def check_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option's checked value, defaults included. No file is opened."""
    options = fill("file", READ_OPTIONS, given)
    columns = options["columns"]
    listed = columns if isinstance(columns, list | tuple) else [columns]
    if columns is not None and not (listed and all(map(_is_name, listed))):
        raise InputError(f"columns must be a list of names or positions, not {columns!r}")
    for name in ("weight", "sheet"):
        if options[name] is not None and not _is_name(options[name]):
            raise InputError(f"{name} must be one name or position, not {options[name]!r}")
    separator = options["separator"]
    if separator not in (None, "tab", "space") and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"separator must be one character, tab or space, not {separator!r}")
    try:
        io.TextIOWrapper(io.BytesIO(), options["encoding"])
    except (LookupError, ValueError):
        raise InputError(
            f"unknown encoding {options['encoding']!r}; try cp1252 or utf-16"
        ) from None
    return options


def _is_name(value: object) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool)
