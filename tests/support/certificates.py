"""Writing a bracket's certificate, and checking it."""

import io

import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.optimum.certificate import write_certificate
from coreset_bench.optimum.incumbent import Incumbent

MOST_ROWS = 1000


def arrays_of(bracket):
    return dict(np.load(io.BytesIO(write_certificate(bracket).content)))


def check(problem, content):
    """`content` is a file's bytes, or its arrays."""
    if isinstance(content, dict):
        np.savez(buffer := io.BytesIO(), **content)
        content = buffer.getvalue()
    plugins = {"space": problem.space, "objective": problem.objective}
    return cb.verify(io.BytesIO(content), problem.points, weights=problem.column, **plugins)


def verified(bracket):
    return check(bracket.problem, write_certificate(bracket).content)


def verifying_every_bound():
    """A fixture's body. Afterwards it checks the last bound of each kind from each search."""
    found, prove = {}, Incumbent.prove

    def spy(incumbent, bound, proof, argument, *witness):
        before = incumbent.bracket
        prove(incumbent, bound, proof, argument, *witness)
        if argument and incumbent.bracket is not before and _is_a_user_s(incumbent.problem):
            found[incumbent, argument.steps] = incumbent.bracket

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Incumbent, "prove", spy)
        yield
    for bracket in found.values():
        problem, checked = bracket.problem, verified(bracket)
        micrometre = np.full(problem.n, 1e-9 * bool(problem.space.embedding))
        noise = problem.objective.cost(micrometre, problem.weights)
        assert checked.cost == pytest.approx(bracket.upper, rel=1e-9, abs=noise)
        assert checked.lower_bound == pytest.approx(bracket.lower, abs=noise + 1e-9 * bracket.upper)


def _is_a_user_s(problem):
    """Stand-ins with scales or sites of their own are checked as steps of the bound they serve."""
    unused = problem.given_weights if problem.space.scaled else problem.given_scales
    return unused is None and problem.n <= MOST_ROWS and problem.detached().sites is problem.sites
