import numpy as np
from numpy.typing import NDArray

from coreset_bench.kernels.arrays import Floats, Indices, Mask, Points

max_magnitude: float
min_length: float
norms: dict[str, int]
builds: tuple[str, ...]

def unit_vectors(places: Floats, vectors: Floats) -> None: ...
def check(points: Points, norm: int = ...) -> bool: ...
def nearest(
    points: Points, centers: Points, norm: int, distances: Points, labels: Indices | None
) -> bool: ...
def pairwise(points: Points, centers: Points, norm: int, table: Floats) -> bool: ...
def covered(
    points: Points,
    centers: Points,
    norm: int,
    scales: Floats | None,
    radius: float,
    mask: Mask,
) -> bool: ...
def tighten(
    points: Points,
    centers: Points,
    norm: int,
    scales: Floats | None,
    level: float,
    bounds: Points,
) -> bool: ...
def farthest(
    points: Points,
    centers: Points,
    norm: int,
    scales: Floats | None,
    radii: Floats,
    rows: Indices,
) -> bool: ...
def pick(
    points: Points,
    norm: int,
    gaps: Floats,
    scales: Floats | None,
    floor: float,
    draws: Floats | None,
    power: int,
    rows: Indices,
    radii: Floats,
) -> int: ...
def reaching(bounds: Points, level: float, rows: Indices) -> int: ...
def pick_in_buckets(
    points: Points,
    norm: int,
    gaps: Floats,
    scales: Floats | None,
    floor: float,
    rows: Indices,
    radii: Floats,
) -> int: ...
def gather(points: Points, rows: Indices, out: Points) -> None: ...
def propose(
    points: Points,
    norm: int,
    rows: Indices,
    centers: Points,
    labels: Indices,
    joining: Floats | None,
    leaving: Floats | None,
    targets: Indices,
    reaches: Floats,
) -> float: ...
def list_near(
    points: Points,
    norm: int,
    rows: Indices,
    centers: Points,
    limits: Floats,
    listed: NDArray[np.int32],
    reaches: NDArray[np.float32],
) -> float: ...
def transfer(
    points: Points,
    norm: int,
    masses: Floats | None,
    rows: Indices,
    labels: Indices,
    targets: Indices,
    centers: Floats,
    loads: Floats,
    sizes: Indices,
) -> float: ...
