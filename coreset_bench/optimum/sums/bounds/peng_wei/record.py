"""The parts' proofs that a certificate will hold: for each place, the best that fits in it."""

from functools import partial

import numpy as np

from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.sums.bounds.peng_wei.compact import Entry, Room, arrays_of
from coreset_bench.optimum.sums.bounds.peng_wei.dealing import part_count
from coreset_bench.optimum.sums.bounds.peng_wei.proof import Proof
from coreset_bench.verify.reader import size_limit

USABLE, OTHER_BYTES = 0.98, 8000


class Record:
    def __init__(self, problem: Problem, rows: Indices, merged: Indices | None) -> None:
        """`rows` are the places', and `merged` labels the equal rows that each stands for."""
        self._rows, self._merged = rows, merged
        # Less the centres, the repeats and Hölder's factors; and each place's y, row and weight.
        size = (
            USABLE * size_limit(problem.points.nbytes)
            - 8 * problem.with_fixed(problem.points[: problem.k]).size
        )
        size -= problem.n * (4 * (merged is not None) + 8 * (problem.given_scales is not None))
        per_place = 8 + 8 * (problem.given_weights is not None)
        self.room = Room((size - OTHER_BYTES) / len(rows) - per_place, len(rows))
        # By the smallest parts, which every larger one is made of.
        self._entries: list[Entry | None] = [None] * part_count(problem, len(rows))
        self._values, self._is_exact = np.zeros(len(self._entries)), True

    def enter(self, places: slice, part: Problem, kernels: Floats, proof: Proof) -> None:
        """For a proof that the ledger has kept."""
        matrix, count = proof.matrix, len(self._entries[places])
        self._is_exact &= matrix is not None and not matrix.loss
        value = proof.bound - matrix.loss * abs(proof.bound) if matrix else -np.inf
        if matrix and (self._is_exact or value > self._values[places].sum()):
            rows = np.unique(self._rows[places])
            entry = Entry(
                rows if self._merged is None else self._merged[rows], part.weights, kernels, matrix
            )
            self._entries[places], self._values[places] = [entry] * count, value / count

    def argument(self) -> Argument | None:
        entries = list({id(each): each for each in self._entries if each}.values())
        found = Argument("semidefinite", later=partial(arrays_of, entries), is_exact=self._is_exact)
        if self._merged is not None:
            found = Argument("merged", {"merged": self._merged}, then=found)
        return found if entries else None
