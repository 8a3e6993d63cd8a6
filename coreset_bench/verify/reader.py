"""A certificate's arrays. Each is handed out only if it is what the caller asks for."""

import io
import math
from dataclasses import dataclass
from os import PathLike
from typing import IO, Any
from zipfile import ZipFile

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
                sizes = np.array(
                    [[0, 0], *([m.compress_size, m.file_size] for m in members)], float
                )
                fits = sizes.sum(axis=0) <= [limit, MAX_PACKING * limit]
                require(fits.all(), f"it is too large: the limit for this data is {limit:,} bytes")
                found = cls(
                    {
                        each.filename.removesuffix(".npy"): _array(
                            file.open(each).read(each.file_size)
                        )
                        for each in members
                    }
                )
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
        require(
            not array.size or low <= int(array.min()) <= int(array.max()) < below,
            f"{name} is out of range",
        )
        return array.astype(np.int64)

    def rows(self, name: str, n: int) -> Indices:
        rows = self.integers(name, None, below=n)
        require(0 < len(rows) == len(np.unique(rows)), f"{name} is empty, or names a row twice")
        return rows

    def text(self, name: str) -> str:
        text = str(self.get(name, "U"))
        require(text.isprintable(), f"{name} is not plain text")
        return text


def _array(content: bytes) -> NDArray[Any]:
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    # An empty array could otherwise have a side of any length.
    require(
        math.prod(side or 1 for side in array.shape) <= len(content) + 10**5, "an array is hollow"
    )
    return array
