"""Shares a budget between the methods that tighten a bracket."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from coreset_bench.optimum.budget import Budget

Task: TypeAlias = Iterator[float]
"""Yields the steps of each piece of work before doing it, and is resumed if they fit."""

BACK_OFF, MAX_FAILURES = 1.3, 12
HELPFUL = 1 / 200  # The share of the bracket's width that a piece must close to be no failure.


class Bracketing(Protocol):
    budget: Budget

    @property
    def closed(self) -> bool: ...
    @property
    def width(self) -> float: ...


Search = TypeVar("Search", bound=Bracketing)


@dataclass(frozen=True)
class Method(Generic[Search]):
    """A lower bound or a local search: when it applies, its work, and its claim on the budget."""

    applies: Callable[[Search], bool]
    task: Callable[[Search, np.random.Generator], Task]
    share: Callable[[Search], float] = lambda search: 1.0
    """It is asked anew at every turn."""
    start: Callable[[Search], float] = lambda search: 0.0
    """The steps that each other method gets before its first."""
    backs_off: bool = False
    """Its share shrinks while it does not help."""


@dataclass(eq=False)
class _Turn:
    task: Task
    share: Callable[[], float]
    due: float
    backs_off: bool
    piece: float = 0.0
    failures: int = 0


def schedule(
    search: Search,
    methods: Iterable[Method[Search]],
    rng: np.random.Generator,
    after_each: Callable[[], None] = lambda: None,
) -> None:
    """Do pieces of work until the bracket closes, or no task has a piece that fits."""
    budget = search.budget
    turns = [
        _Turn(
            each.task(search, rng), partial(each.share, search), each.start(search), each.backs_off
        )
        for each in methods
        if each.applies(search)
    ]
    while turns and not search.closed:
        turn = min(turns, key=lambda turn: turn.due + turn.piece / turn.share())
        if not budget.affords(turn.piece):
            turns.remove(turn)
            continue
        spent, width = budget.spent, search.width
        budget.spend(turn.piece)
        if (piece := next(turn.task, None)) is None:
            turns.remove(turn)
        if budget.spent > spent:
            helped = not turn.backs_off or search.width < (1 - HELPFUL) * width
            turn.failures = 0 if helped else min(turn.failures + 1, MAX_FAILURES)
            turn.due += (budget.spent - spent) / turn.share() * BACK_OFF**turn.failures
        if budget.spent > spent or search.closed:
            after_each()  # It may open the bracket again.
        turn.piece = piece or 0.0


def in_order(*methods: Method[Search]) -> Method[Search]:
    """One after another, each if it applies when its time comes."""

    def task(search: Search, rng: np.random.Generator) -> Task:
        for method in methods:
            if method.applies(search):
                yield from method.task(search, rng)

    return Method(lambda search: True, task)


def in_slices(advance: Callable[[Budget], None], budget: Budget, paced: bool = False) -> Task:
    """For work that counts its own steps. Unless it is `paced` by itself, each slice is larger."""
    spent = 0.0
    while True:
        yield 1e5
        advance(part := budget.part(math.inf if paced else 1e8 + spent / 4))
        spent += part.spent
