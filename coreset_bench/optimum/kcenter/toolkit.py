"""Which solvers a space's offers allow."""

from functools import partial

import numpy as np

from coreset_bench.model import Floats, Indices, Problem
from coreset_bench.optimum.budget import Budget
from coreset_bench.optimum.kcenter._ball import Ball
from coreset_bench.optimum.kcenter._geometry import Box, CenterSolver, Declared
from coreset_bench.optimum.kcenter._sites import Sites
from coreset_bench.optimum.kcenter.decision import candidates
from coreset_bench.optimum.kcenter.decision.partition import ByPartition, ByPartitionOnSphere
from coreset_bench.optimum.kcenter.decision.set_cover import Question, Solver, along_line, by_cover
from coreset_bench.optimum.kcenter.demand import Demand, Verdict

MAX_TREE_DIMENSIONS = 8
MAX_PARTITION_K = 16  # where set cover can be had instead
SITES_TRIED_FIRST = 5_000


def lists_centers(problem: Problem) -> bool:
    """Finitely many candidates can stand for every free centre."""
    return candidates.has_rims(problem) or problem.space.candidates is not None


def has_boxes(problem: Problem) -> bool:
    norm = problem.space.norm
    return norm is not None and (norm.cubic or problem.d == 1)


def can_place_freely(problem: Problem) -> bool:
    space = problem.space
    return bool(space.norm or space.embedding or space.one_center or space.candidates)


def center_solver(problem: Problem) -> CenterSolver | None:
    space, sites = problem.space, problem.sites
    if not space.norm:
        return Declared(space) if sites is None and space.one_center else None
    solver = Box() if has_boxes(problem) else Ball()
    if sites is None:
        return solver
    return Sites(sites, solver) if problem.d <= MAX_TREE_DIMENSIONS else None


class Toolkit:
    """The one-centre solver and the exact solvers for one problem."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.free = problem.sites is None
        self.center_solver = center_solver(problem)
        self.solvers: list[Solver] = []
        self.on_line = self.free and has_boxes(problem) and problem.d == 1 and problem.gamma == 1
        if self.on_line:
            self.solvers.append(along_line)
        coverable = lists_centers(problem) or not self.free
        partitions = problem.k <= MAX_PARTITION_K or not coverable
        if self.center_solver and partitions:
            self.solvers.append(ByPartition(self.center_solver, partial(center_solver, problem)))
        embedding = problem.space.embedding
        if embedding and problem.given_scales is None and self.free and partitions:
            self.solvers.append(ByPartitionOnSphere(embedding))
        if coverable:
            anywhere = partial(by_cover, candidates.free(problem))
            self.solvers.append(anywhere if self.free else self._sites)

    def _sites(self, question: Question, budget: Budget) -> Verdict:
        """Set cover over the sites. Some of them can find a cover; only all can refute one."""
        problem, every = self.problem, np.asarray(self.problem.sites)
        if len(every) > 2 * SITES_TRIED_FIRST:
            some = every[question.rng.integers(len(every), size=SITES_TRIED_FIRST)]
            sites = np.vstack([question.hint, question.demand.points, some])
            verdict = by_cover(candidates.at(sites), question, budget.part(budget.steps / 2))
            if verdict.centers is not None:
                return verdict
            if lists_centers(problem):
                verdict = by_cover(
                    candidates.free(problem), question, budget.part(budget.steps / 2)
                )
                if verdict.feasible is False:
                    return verdict
        return by_cover(candidates.at(every), question, budget)

    def recenter(self, demand: Demand, labels: Indices, centers: Floats, budget: Budget) -> Floats:
        """Each centre moved to a better legal place for the rows with its label."""
        if self.center_solver:
            return _settled(self.center_solver, demand.points, demand, labels, centers, budget)
        if self.free and (embedding := self.problem.space.embedding):
            # On the sphere, the smallest ball around a cluster lies under its cap.
            vectors = embedding.to_vectors(demand.points), embedding.to_vectors(centers)
            moved = _settled(Ball(), vectors[0], demand, labels, vectors[1], budget)
            # Coming back from a vector would round a centre off its only row.
            on_row = (labels >= 0) & (moved[labels] == vectors[0]).all(axis=1)
            moved = embedding.from_vectors(moved)
            moved[labels[on_row]] = demand.points[on_row]
            return moved
        moved = centers.copy()
        order = np.argsort(labels, kind="stable")
        edges = np.searchsorted(labels[order], np.arange(len(centers) + 1))
        for cluster in np.flatnonzero(np.diff(edges)):
            if budget.seconds_left:
                members = demand.take(order[edges[cluster] : edges[cluster + 1]])
                moved[cluster] = _medoid(members, centers[cluster], budget)
        return moved


def _settled(
    solver: CenterSolver,
    points: Floats,
    demand: Demand,
    labels: Indices,
    centers: Floats,
    budget: Budget,
) -> Floats:
    solver.bind(points, demand.scales)
    moved = solver.recenter(labels, centers)
    budget.spend(2e4 + 4 * len(demand) + solver.steps)
    solver.steps = 0
    return moved


def _medoid(members: Demand, center: Floats, budget: Budget) -> Floats:
    """The best of the members and the present centre, judged by a growing few far members."""
    sites, pairwise = np.vstack([center, members.points]), members.space.passes.pairwise
    at_least, site, best, least = np.zeros(len(sites)), 0, 0, np.inf
    for _ in range(30):
        distances = pairwise(members.points, sites[site : site + 1])[:, 0] * members.scales
        far = int(distances.argmax())
        if distances[far] < least:
            best, least = site, distances[far]
        gaps = pairwise(sites, members.points[far : far + 1])[:, 0]
        np.maximum(at_least, gaps * members.scales[far], out=at_least)
        budget.spend(2 * members.pass_steps(1))
        if at_least[site := int(at_least.argmin())] >= least:
            break
    return np.asarray(sites[best])
