"""Scores the rough stage of any algorithm that has a parameter `rough`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coreset_bench.errors import InvalidAnswer
from coreset_bench.model import Algorithm, Centers, Problem, Summary
from coreset_bench.model.answers import checked_answer
from coreset_bench.score.measure import Score


def watching_rough(algorithm: Algorithm) -> tuple[Algorithm, list[Centers | Summary]]:
    """The same algorithm, and a list that fills with its rough stage's answers."""
    answers: list[Centers | Summary] = []

    def keep(answer: Centers | Summary) -> None:
        # A copy, since the caller may go on to move the centres.
        is_centers = isinstance(answer, Centers)
        answers.append(Centers(np.array(answer.points)) if is_centers else answer)

    if isinstance(rough := algorithm.filled_params.get("rough"), Algorithm):
        params = {**algorithm.params, "rough": replace(rough, on_answer=keep)}
        algorithm = replace(algorithm, params=params)
    return algorithm, answers


def with_rough(figures: Score, problem: Problem, answers: Sequence[Centers | Summary]) -> Score:
    """Its centres are scored on all the points, whichever rows it was given."""
    if not answers:
        return figures
    try:
        if len(answers) > 1:
            raise InvalidAnswer(f"it ran {len(answers):,} times")
        if not isinstance(answers[0], Centers):
            raise InvalidAnswer("it gave no centres")
        centers = checked_answer(problem, answers[0]).points
    except InvalidAnswer as error:
        notes = figures.note, f"the rough stage has no figures: {error}"
        return replace(figures, note="; ".join(filter(None, notes)))
    cost = problem.cost(centers, problem.slack)
    return replace(figures, rough_cost=cost, rough_beta=len(centers) / problem.k)
