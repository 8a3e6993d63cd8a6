"""What led to a node of the Lagrangian tree, kept for its certificate."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.model.argument import Argument, Arrays
from coreset_bench.verify.reader import size_limit

WEIGH, LEAF = -1, -2
MAX_WEIGHINGS = 50_000


class Weighing(NamedTuple):
    multipliers: Floats
    closes_sites: bool
    """Otherwise it only raised the bound, and a better one replaces it."""


class Split(NamedTuple):
    site: int
    is_open: bool


@dataclass
class Room:
    weighings: float
    """How many more a certificate can hold, of the whole tree."""


@dataclass(frozen=True, eq=False)
class Trail:
    room: Room
    steps: tuple[Weighing | Split, ...] = ()

    @classmethod
    def start(cls, problem: Problem) -> "Trail":
        centers = 8 * problem.k * (problem.d + 1)
        fitting = (size_limit(problem.points.nbytes) - centers) / (8 * problem.n)
        return cls(Room(min(max(fitting, 1), MAX_WEIGHINGS)))

    def weighed(self, multipliers: Floats, closes_sites: bool, raises: bool) -> "Trail":
        last = self.steps[-1] if self.steps else None
        replaces = raises and isinstance(last, Weighing) and not last.closes_sites
        self.room.weighings -= (closes_sites or raises) and not replaces
        if not (closes_sites or raises) or self.room.weighings < 0:
            return self
        kept = self.steps[:-1] if replaces else self.steps
        return replace(self, steps=(*kept, Weighing(multipliers, closes_sites)))

    def split(self, site: int, is_open: bool) -> "Trail":
        return replace(self, steps=(*self.steps, Split(site, is_open)))


def tree_of(leaves: Iterable[Trail]) -> Argument | None:
    trails = tuple(leaves)
    fits = trails[0].room.weighings >= 0
    return Argument("lagrangian", later=partial(_arrays, trails)) if fits else None


def _arrays(leaves: tuple[Trail, ...], claim: float) -> Arrays:
    """Each leaf adds the steps after the split at which it parts from the one before."""
    paths = sorted(
        (leaf.steps for leaf in leaves),
        key=lambda steps: [step.is_open for step in steps if isinstance(step, Split)],
    )
    tree, multipliers = [], []
    for before, steps in pairwise([(), *paths]):
        pairs = enumerate(zip(before, steps, strict=False))
        for step in steps[next((at + 1 for at, (a, b) in pairs if a is not b), 0) :]:
            tree.append(step.site if isinstance(step, Split) else WEIGH)
            multipliers += [] if isinstance(step, Split) else [step.multipliers]
        tree.append(LEAF)
    return {"tree": np.array(tree, np.int32), "multipliers": np.array(multipliers)}


def relaxed(problem: Problem, parts: list[tuple[Indices, Trail]]) -> Argument:
    """Rows, each with the trail of the root whose candidates they are. More may join the list."""
    return Argument("relaxed", later=partial(_joined, problem.weights, parts))


def _joined(weights: Floats, parts: list[tuple[Indices, Trail]], claim: float) -> Arrays:
    # Nothing was closed or split, so a trail has at most one step.
    found = [(rows, step[0]) for rows, trail in parts for step in trail.steps]
    rows, multipliers = map(np.concatenate, zip(*found, strict=True))
    layout = {"part_sizes": [len(each) for each, _ in found], "part_rows": rows}
    return {**layout, "part_weights": weights[rows], "multipliers": multipliers}
