"""A certificate's arrays. Each is handed out only if it is what the caller asks for."""

import io
import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from coreset_bench.errors import InputError

Floats = NDArray[Any]
Indices = NDArray[Any]
Source = str | PathLike[str] | IO[bytes]

FORMAT = 1
LEAST_LIMIT, TIMES_THE_DATA = 10_000_000, 5  # On the file's bytes: whichever is more.
MAX_PACKING = 20  # The arrays may be so many times that limit when unpacked.
MAX_ARRAYS = 64
MAX_COORDINATE = 1e150


def require(condition: object, fault: str) -> None:
    if not condition:
        raise InputError(f"the certificate is not valid: {fault}")


def size_limit(data_bytes: int) -> int:
    return max(LEAST_LIMIT, TIMES_THE_DATA * data_bytes)


@dataclass(frozen=True)
class Certificate:
    arrays: dict[str, NDArray[Any]]

    @classmethod
    def read(
        cls, source: Source, data_bytes: int = 0, only: tuple[str, ...] = ("",)
    ) -> "Certificate":
        """With `only`, it reads just the arrays whose names start so."""
        limit = size_limit(data_bytes)
        try:
            with ZipFile(source) as file:
                members = [each for each in file.infolist() if each.filename.startswith(only)]
                require(len(members) <= MAX_ARRAYS, f"it has over {MAX_ARRAYS} arrays")
                fits = sum(each.compress_size for each in members) <= limit
                fits &= sum(each.file_size for each in members) <= MAX_PACKING * limit
                require(fits, f"it is too large: the limit for this data is {limit:,} bytes")
                found = cls(dict(_array(file, each) for each in members))
        except InputError:
            raise
        except Exception as error:  # The zip and npy readers raise a dozen kinds.
            cause = ascii(str(error)[:200] or type(error).__name__)[1:-1]
            raise InputError(f"the certificate cannot be read: {cause}") from None
        version = found.integers("format", below=2**31)
        if version != FORMAT:
            raise InputError(f"the certificate has format {version}; this version reads {FORMAT}")
        return found

    def __contains__(self, name: str) -> bool:
        return name in self.arrays

    def get(self, name: str, kinds: str, *shape: int | None) -> NDArray[Any]:
        """None in the shape is any length."""
        require(name in self, f"it has no array named {name}")
        array = self.arrays[name]
        require(array.dtype.kind in kinds, f"{name} is of the wrong type")
        fits = all(size in (None, found) for size, found in zip(shape, array.shape, strict=False))
        require(fits and array.ndim == len(shape), f"{name} has the wrong shape, {array.shape}")
        return array

    def floats(
        self, name: str, *shape: int | None, low: float = -1e305, high: float = 1e305
    ) -> Floats:
        array = self.get(name, "fiu", *shape).astype(np.float64)
        require(((array >= low) & (array <= high)).all(), f"{name} is out of range")
        return array

    def places(self, name: str, width: int | None) -> Floats:
        return self.floats(name, None, width, low=-MAX_COORDINATE, high=MAX_COORDINATE)

    def integers(self, name: str, *shape: int | None, low: int = 0, below: int) -> Indices:
        array = self.get(name, "iub", *shape)
        fits = not array.size or low <= int(array.min()) <= int(array.max()) < below
        require(fits, f"{name} is out of range")
        return array.astype(np.int64)

    def states(self, expected: Mapping[str, Any]) -> bool:
        return all(
            name in self and np.array_equal(self.arrays[name], expected[name]) for name in expected
        )

    def flag(self, name: str) -> bool:
        return bool(self.integers(name, below=2))

    def tree(self, most: int, low: int, below: int) -> list[int]:
        require(len(self.get("tree", "iu", None)) <= most, f"its tree has over {most:,} nodes")
        return list(self.integers("tree", None, low=low, below=below).tolist())

    def rows(self, name: str, n: int) -> Indices:
        rows = self.integers(name, None, below=n)
        require(0 < len(rows) == len(np.unique(rows)), f"{name} is empty, or names a row twice")
        return rows

    def text(self, name: str) -> str:
        text = str(self.get(name, "U"))
        require(text.isprintable(), f"{name} is not plain text")
        return text


def _array(file: ZipFile, member: ZipInfo) -> tuple[str, NDArray[Any]]:
    require(member.compress_type in (ZIP_STORED, ZIP_DEFLATED), "it is not packed as numpy packs")
    content = file.open(member).read(member.file_size)
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    cells = math.prod(side or 1 for side in array.shape)  # An empty one can have any other side.
    require(cells <= len(content) + 10**7, "an array is hollow")
    return member.filename.removesuffix(".npy"), array


def checksum(values: Floats | None) -> int:
    """It only explains a mismatch. The proof is checked on the data that is given."""
    total = 0
    for part in [] if values is None else np.array_split(values, 1 + values.size // 2**18):
        total = zlib.crc32(np.ascontiguousarray(part, "<f8").data, total)
    return total


def edges_checksum(edges: Any) -> list[int]:
    return [checksum(each) for each in (edges.indptr, edges.indices, edges.data)]
