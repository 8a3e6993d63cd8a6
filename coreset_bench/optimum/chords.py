"""Bounds for the cosine distance, which is no metric, from the Euclidean problem on unit vectors.

A cosine distance is half the squared chord. So a largest chord of r proves r²/2, and a sum of
chords to the power 2z proves that over 2^z. Among the rows, the two problems are the same.

A free Euclidean centre may sink into the sphere, and that gain can be taken back. With
g(v) = 1 − √(1 − v), a ball of radius r holds a cap of cosine distance g(r²). A cluster whose
variance is v costs g(v) for each unit of its mass, and g is convex. So k-means at a cost of L on
a mass of M proves M·g(L/M).
"""

import math
from dataclasses import replace

import numpy as np

from coreset_bench.kernels import EUCLIDEAN, chunks
from coreset_bench.kernels.arrays import directions
from coreset_bench.kernels.matching import rows_at
from coreset_bench.kernels.spill import spilled
from coreset_bench.model import Indices, Objective, Problem, Space
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.primitives.rounding import rounding
from coreset_bench.primitives.work import pass_steps

CHORDS = Space("chord", EUCLIDEAN.distance, True, EUCLIDEAN, shape=EUCLIDEAN.norm)
MAX_POWER = 50


def has_chords(problem: Problem) -> bool:
    return problem.space.is_angular and (problem.objective.power or math.inf) <= MAX_POWER


def on_chords(argument: Argument, bound: float) -> Argument:
    """From one that proves this bound for the stand-in."""
    return Argument("angles", then=replace(argument, bound=bound))


def chord_for(problem: Problem, distance: float) -> float:
    """The stand-in's radius that proves about this cosine distance."""
    if _sinks(problem):
        return math.sqrt(distance * (2 - distance)) if distance < 1 else 1.0
    return math.sqrt(2 * distance)


def _sinks(problem: Problem) -> bool:
    suits = problem.is_spherical if problem.objective.sums else problem.given_scales is None
    return suits and problem.sites is None and problem.fixed is None


class OnChords(Incumbent):
    """The stand-in's incumbent. It hands its bounds on at once, and its centres when asked."""

    def __init__(self, outer: Incumbent) -> None:
        self.outer, problem = outer, outer.problem
        [vectors] = spilled([directions(problem.points[at])] for at in chunks(problem.n, problem.d))
        sums, power = problem.objective.sums, 2 * (problem.objective.power or 1)
        flat = replace(
            problem,
            points=vectors,
            space=CHORDS,
            objective=Objective("of chords", power=power) if sums else problem.objective,
            scales=problem.scales if problem.given_scales is None else np.sqrt(problem.scales),
            sites=None if problem.sites is None else vectors,
            fixed=None if problem.fixed is None else directions(problem.fixed),
        )
        super().__init__(flat, outer.budget, silent=True)
        centers = directions(outer.centers)
        self.offer(centers, flat.cost(centers))
        self._handed = self.upper
        self.budget.spend(pass_steps(flat) + 2 * vectors.size)

    def hand_back(self) -> None:
        if self.upper < self._handed:
            problem, self._handed = self.outer.problem, self.upper
            centers = directions(self.centers)
            if problem.sites is not None:
                centers = np.asarray(
                    problem.points[rows_at(self.problem.points, self.centers)], np.float64
                )
            self.outer.offer(centers, problem.cost(centers))
            self.budget.spend(pass_steps(problem))

    def prove(
        self, bound: float, proof: str, argument: Argument | None, witness: Indices | None = None
    ) -> None:
        super().prove(bound, proof, argument, witness)
        self.outer.prove(
            self._implied(bound), proof, argument and on_chords(argument, bound), witness
        )

    def _implied(self, bound: float) -> float:
        """The vectors are rounded, which is a short move."""
        flat, error = self.problem, rounding(self.problem.n + self.problem.d)
        if flat.objective.sums:
            power, mass = flat.objective.power or 2, float(flat.masses.sum())
            chord = (max(bound, 0.0) / mass) ** (1 / power) * (1 - error) - rounding(flat.d)
        else:
            power, mass, chord = 2, 1, bound - rounding(flat.d) * float(flat.scales.max())
        square = max(chord, 0.0) ** 2
        if _sinks(self.outer.problem):
            return mass * square / (1 + math.sqrt(1 - square)) * (1 - rounding(0))
        return float(mass * (square / 2) ** (power / 2) * (1 - rounding(round(4 * power))))
