"""Branch and bound for set cover. Multipliers on the rows prove each bound by plain arithmetic.

For any multipliers λ ≥ 0, k sets can cover the rows only if Σλ ≤ k times the largest sum of λ over
a set, plus the most λ that the outlier budget can hold.
"""

from dataclasses import dataclass, replace

import numpy as np

from coreset_bench.model import Floats, Indices, Mask
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter.decision._relax import balance, relax
from coreset_bench.optimum.kcenter.decision._sets import Sets
from coreset_bench.optimum.kcenter.decision.cover_tree import (
    LEAF,
    SPLIT,
    TAKE,
    WEIGH,
    CoverTree,
    whole,
)

ROUNDS = 40  # of the relaxation, between looks at its bound
LOOKS_PER_NODE = 4


@dataclass(frozen=True, eq=False)
class CoverNode:
    """Choose `k` more sets that miss at most `outlier_budget` weight."""

    sets: Sets
    k: int
    outlier_budget: float
    weights: Floats
    multipliers: Floats
    shares: Floats
    set_numbers: Indices
    row_numbers: Indices
    chosen: tuple[int, ...] = ()
    tree: CoverTree | None = None

    @classmethod
    def root(
        cls, sets: Sets, k: int, outlier_budget: float, weights: Floats, multipliers: Floats
    ) -> "CoverNode":
        numbers = np.arange(sets.count), np.arange(sets.universe)
        return cls(sets, k, outlier_budget, weights, multipliers, np.zeros(sets.count), *numbers)

    @property
    def solved(self) -> bool:
        return self.k >= 0 and self.weights.sum() <= self.outlier_budget

    def keeping(self, sets: Mask | None = None, rows: Mask | None = None) -> "CoverNode":
        sets = np.ones(self.sets.count, np.bool_) if sets is None else sets
        rows = np.ones(self.sets.universe, np.bool_) if rows is None else rows
        return replace(
            self,
            sets=self.sets.restricted(sets, rows),
            weights=self.weights[rows],
            multipliers=self.multipliers[rows],
            shares=self.shares[sets],
            set_numbers=self.set_numbers[sets],
            row_numbers=self.row_numbers[rows],
        )

    def choosing(self, indices: list[int]) -> "CoverNode":
        rows = np.ones(self.sets.universe, np.bool_)
        for index in indices:
            rows[self.sets.members(index)] = False
        chosen = (*self.chosen, *self.set_numbers[indices].tolist())
        return replace(self.keeping(rows=rows), k=self.k - len(indices), chosen=chosen)

    def note(self, kind: int, multipliers: Floats | None = None) -> None:
        if self.tree:
            self.tree.add(kind, self.row_numbers, multipliers)

    def note_split(self, kind: int, index: int) -> None:
        if self.tree:
            self.tree.add(kind, np.delete(self.row_numbers, self.sets.members(index)))

    def thinned(self, budget: Budget) -> "CoverNode":
        """Without rows that come with others, and sets that others can stand in for."""
        node = self
        if self.outlier_budget == 0:
            node = node.keeping(rows=node.sets.flipped().extremes(False, budget))
        budget.spend(1e5 + 8 * self.sets.entries)
        return node.keeping(sets=node.sets.extremes(True, budget))

    def simplified(self, budget: Budget) -> "CoverNode | None":
        """An equivalent node with nothing forced in it, or None if it is plainly impossible."""
        node = self
        while not node.solved:
            holders = node.sets.flipped()
            choices = holders.sizes()
            outlier_budget = node.outlier_budget - float(node.weights[choices == 0].sum())
            if outlier_budget < 0 or node.k <= 0:
                node.note(LEAF)
                return None
            forced = np.flatnonzero((choices == 1) & (node.weights > outlier_budget))
            if len(forced):
                taken = sorted({int(holders.members(int(row))[0]) for row in forced})
                for index in taken:
                    node.note_split(TAKE, index)
                node = node.choosing(taken)
                continue
            if not choices.all():
                node = replace(node.keeping(rows=choices > 0), outlier_budget=outlier_budget)
            before, node = node.sets.entries, node.thinned(budget)
            if node.sets.entries >= 0.9 * before:
                break
        return node

    def worth_keeping(self) -> tuple[Mask, Floats]:
        """The sets that can be in a solution, and the multipliers that rule out the others.

        The chosen sets and the missed rows must between them account for every row's multiplier.
        """
        multipliers = self.multipliers.copy()
        if not self.outlier_budget:
            balance(self.sets, multipliers, 2)
        loads = self.sets.totals(multipliers := whole(multipliers))
        missable = self.outlier_budget * (multipliers / self.weights).max()
        held = (self.k - 1) * loads.max(initial=0) + loads + missable
        return held >= multipliers.sum() * (1 - 1e-9), multipliers

    def relaxed(self, looks: int, budget: Budget) -> "CoverNode | None":
        """Improve the multipliers and shares; then drop the sets that they rule out."""
        node, k = self, self.k
        penalty = max((self.multipliers / self.weights).max(), k / self.weights.sum())
        for look in range(looks):
            if node.outlier_budget:
                caps = penalty * node.weights
            else:
                caps = np.full(len(node.weights), k + 1.0)
            rounds = min(ROUNDS + 4 * look, 4 + 10**8 // (node.sets.entries + 1))
            budget.spend(5e4 + relax(node.sets, node.shares, node.multipliers, caps, rounds))
            keep, multipliers = node.worth_keeping()
            if not keep.any():
                node.note(LEAF, multipliers)
                return None
            if keep.mean() < 0.8:
                node.note(WEIGH, multipliers)
                node = node.keeping(sets=keep)
            used = node.shares.sum()
            missed = np.maximum(0, 1 - node.sets.flipped().totals(node.shares))
            if node.outlier_budget:  # A missed row's penalty is right when just k sets are bought.
                penalty *= np.clip(k / max(used, 1e-9), 0.5, 2) ** (2 / (2 + look) ** 0.5)
                fits = used <= k and (missed * node.weights).sum() <= node.outlier_budget
            else:
                fits = used + (missed * node.multipliers).sum() < k - 0.15 and missed.max() < 0.1
            if (fits and look) or budget.exhausted:
                break
        return node

    def children(self) -> list["CoverNode"]:
        """Leave a set out, or choose it; the likelier comes last."""
        holders = self.sets.flipped()
        doubt = holders.totals(self.shares * np.maximum(0, 1 - self.shares))
        urgency = (self.multipliers + 1e-3) * (doubt + 1e-3) / holders.sizes().clip(1)
        options = holders.members(int(urgency.argmax()))
        index = int(options[self.shares[options].argmax()]) if len(options) else 0
        others = np.arange(self.sets.count) != index
        self.note_split(SPLIT, index)
        return [self.keeping(sets=others), self.choosing([index])]


def branch(waiting: list[CoverNode], budget: Budget) -> CoverNode | None:
    """Work through the waiting nodes, depth first, until one is solved or the budget ends."""
    while waiting and not budget.exhausted:
        node = waiting.pop().simplified(budget)
        if node and node.solved:
            return node
        if node and (node := node.relaxed(LOOKS_PER_NODE, budget)):
            waiting += node.children()
    return None
