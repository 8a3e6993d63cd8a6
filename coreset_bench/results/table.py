"""The table as Parquet, with hashes in its footer: of the rows, and of the file itself."""

import hashlib
import io
import json
from typing import TYPE_CHECKING, Any

from coreset_bench.results.schema import SCHEMA, STAT

if TYPE_CHECKING:
    import polars as pl

_MARK = b"file-sha256:"
_BLANK = b"0" * 64


def as_frame(rows: list[dict[str, Any]]) -> "pl.DataFrame":
    import polars as pl

    columns = _columns(rows)
    return pl.DataFrame(columns, {name: SCHEMA.get(name, float) for name in columns})


def as_parquet(rows: list[dict[str, Any]], before: bytes) -> bytes:
    """`before` if it is whole and has these rows, so a cached rerun need not even import polars."""
    stamp = hashlib.sha256(json.dumps(_columns(rows)).encode()).hexdigest()
    if stamp.encode() in before and _sealed(before) == before:
        return before
    table = io.BytesIO()
    metadata = {"rows_sha256": stamp, "checksum": (_MARK + _BLANK).decode()}
    as_frame(rows).write_parquet(table, metadata=metadata)
    return _sealed(table.getvalue())


def is_damaged(table: bytes) -> bool:
    return _MARK in table and _sealed(table) != table


def _sealed(table: bytes) -> bytes:
    """With the hash of all its other bytes after the mark."""
    head, mark, rest = table.rpartition(_MARK)
    tail = rest[len(_BLANK) :]
    return head + mark + hashlib.sha256(head + tail).hexdigest().encode() + tail


def _columns(rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """A row's `more` holds its metrics and stats."""
    found = dict.fromkeys(name for row in rows for name in row.get("more", ()))
    more = sorted(found, key=lambda name: name if name.startswith(STAT) else "")
    return {name: [row.get(name) for row in rows] for name in SCHEMA} | {
        name: [row.get("more", {}).get(name) for row in rows] for name in more
    }
