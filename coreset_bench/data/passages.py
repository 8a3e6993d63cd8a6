"""A text file in passages of whole lines. They are UTF-8 bytes, which polars takes as they are."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from coreset_bench.data.options import ReadOptions
from coreset_bench.errors import InputError

MAX_LINE = 4_000_000  # characters
PASSAGE = 1 << 19  # The first one's bytes. Later ones are longer.
GROWTH = 7


def passages(path: Path, options: ReadOptions) -> Generator[bytes, None, None]:
    """The lines after `skip_rows`."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    encoding = None if codecs.lookup(options.encoding).name == "utf-8" else options.encoding
    mode, newline = ("rt", "") if encoding else ("rb", None)
    with _refusing_damage(options), opener(path, mode, encoding=encoding, newline=newline) as file:
        skip = options.skip_rows
        for at, data in enumerate(_whole_lines(lambda size: _as_bytes(file.read(size)))):
            if not at:
                data = data.removeprefix(codecs.BOM_UTF8)
            if skip:
                some = data.splitlines(keepends=True)
                data, skip = b"".join(some[skip:]), max(0, skip - len(some))
            if data:
                yield data


def decoded(data: bytes, number: int, options: ReadOptions) -> str:
    """A passage that starts at the line of this number."""
    for at, line in enumerate(data.splitlines() if len(data) > MAX_LINE else (), number):
        if len(line) > MAX_LINE and len(line.decode(errors="replace")) > MAX_LINE:
            raise InputError(f"line {at} is longer than {MAX_LINE:,} characters")
    with _refusing_damage(options):
        return data.decode()


def lines(path: Path, options: ReadOptions) -> Generator[str, None, None]:
    """The lines after `skip_rows`, with their ends."""
    number = options.skip_rows + 1
    with closing(passages(path, options)) as source:
        for data in source:
            yield from (some := lines_of(decoded(data, number, options)))
            number += len(some)


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _as_bytes(read: str | bytes) -> bytes:
    return read.encode() if isinstance(read, str) else read


def _whole_lines(read: Callable[[int], bytes]) -> Iterator[bytes]:
    rest, size = b"", PASSAGE
    while data := read(size):
        # The last passage is read cell by cell, so it is kept short.
        stop = len(data) - PASSAGE // 8 * (PASSAGE < len(data) < size)
        # A \r at the very end may be half of \r\n.
        end = data.rfind(b"\n", 0, stop) + 1 or data.rfind(b"\r", 0, stop - 1) + 1
        size = GROWTH * PASSAGE
        if not end and len(rest) > 4 * MAX_LINE:
            end = len(data)  # `decoded` refuses it.
        if end:
            yield b"".join([rest, memoryview(data)[:end]])
            rest = b""
        rest += data[end:]
    yield rest


@contextmanager
def _refusing_damage(options: ReadOptions) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"this is not {options.encoding} text; name its encoding, as in "
            f"{options.spell('encoding', 'cp1252')} or {options.spell('encoding', 'utf-16')}"
        ) from None
    except (EOFError, zlib.error) as error:
        raise InputError(f"the compressed data is damaged: {error}") from None
