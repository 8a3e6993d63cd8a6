"""The arrays that a folder keeps for the report, and their form in the store."""

import io
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Answer, Floats, Indices, Round

CERTIFICATE = "certificate"


@dataclass(frozen=True, eq=False)
class StoredOptimum:
    centers: Floats
    lower: float
    upper: float
    proof: str
    witness: Indices | None = None
    """Rows of the data set, counted from 0."""
    witness_points: Floats | None = None
    witness_scales: Floats | None = None
    farthest_first: Floats | None = None
    """Entry m − 1 is the cost of the first m farthest-first centres; for `max` on every point."""
    certified: float | None = None
    """The lower bound that its certificate claims, if it has one."""

    def reference_cost(self, count: int) -> tuple[float | None, bool]:
        """Farthest-first's with so many centres, and whether that is exact or only a ceiling."""
        if (curve := self.farthest_first) is None:
            return None, False
        return float(curve[:count][-1]), count <= len(curve) or bool(curve[-1] == 0)


@dataclass(frozen=True, eq=False)
class Preview:
    columns: tuple[str, ...]
    counts: Indices
    """Points in each cell of a grid over the extent, indexed [x, y]."""
    extent: tuple[float, float, float, float]
    """Least x, greatest x, least y, greatest y."""
    sample: Floats
    scales: Floats | None = None
    """Of the sample, in a scaled space."""


def pack(fields: dict[str, Any]) -> bytes:
    """An .npz file of the fields that are not None."""
    buffer = io.BytesIO()
    present = {name: value for name, value in fields.items() if value is not None}
    np.savez(buffer, allow_pickle=False, **present)
    return buffer.getvalue()


def unpack(packed: bytes, but: str = "") -> dict[str, Any]:
    try:
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            wanted = {name: arrays[name] for name in arrays if name != but}
            return {name: array if array.ndim else array.item() for name, array in wanted.items()}
    except (BadZipFile, ValueError, EOFError):
        raise InputError("a stored answer is damaged; run its sweep again, with --force") from None


def pack_answer(answer: Answer) -> bytes:
    fields = {name: value for name, value in vars(answer).items() if name != "rounds"}
    if rounds := answer.rounds:
        fields["nets"] = np.concatenate([each.net for each in rounds], dtype=np.float64)
        fields["picks"] = np.concatenate([each.centers for each in rounds], dtype=np.float64)
        fields["rounds"] = np.array(
            [(len(each.net), len(each.centers), each.radius, each.remaining) for each in rounds],
            np.float64,
        )
    return pack(fields)


def unpack_answer(packed: bytes) -> Answer:
    fields = unpack(packed)
    if "rounds" in fields:
        table = fields["rounds"]
        ends = table[:-1, :2].cumsum(axis=0).astype(np.int64)
        nets = np.split(fields.pop("nets"), ends[:, 0])
        picks = np.split(fields.pop("picks"), ends[:, 1])
        fields["rounds"] = [
            Round(net, centers, float(radius), None if np.isnan(left) else int(left))
            for net, centers, (radius, left) in zip(nets, picks, table[:, 2:], strict=True)
        ]
    return Answer(**fields)


def pack_optimum(optimum: StoredOptimum, certificate: bytes | None) -> bytes:
    return pack(
        {**vars(optimum), CERTIFICATE: certificate and np.frombuffer(certificate, np.uint8)}
    )


def unpack_optimum(packed: bytes) -> StoredOptimum:
    return StoredOptimum(**unpack(packed, but=CERTIFICATE))


def unpack_certificate(packed: bytes) -> bytes | None:
    found = unpack(packed).get(CERTIFICATE)
    return None if found is None else bytes(found)


def unpack_preview(packed: bytes) -> Preview:
    fields = unpack(packed)
    for name in ("columns", "extent"):
        fields[name] = tuple(fields[name].tolist())
    return Preview(**fields)
