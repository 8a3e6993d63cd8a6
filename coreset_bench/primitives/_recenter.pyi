from coreset_bench.model import Floats, Indices, Points

def move_to_means(
    points: Points, masses: Floats, labels: Indices, centers: Floats, unit: bool = ...
) -> None:
    """In place. Labels past the centres are those of fixed ones."""

def nearest_members(points: Points, labels: Indices, centers: Floats) -> Indices:
    """Each cluster's row whose coordinates are nearest to its centre's; -1 if it is empty."""

def descend(
    points: Points,
    masses: Floats,
    labels: Indices,
    centers: Floats,
    linf: bool,
    power: int,
    steps: int,
) -> None:
    """Lower each cluster's cost, in place: in L∞, or the Euclidean sum at power 1."""
