"""Each kind of proof is verified, and a false or edited one is not."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from coreset_bench import InputError
from coreset_bench.optimum.checking import plain_space
from coreset_bench.verify.check import check
from coreset_bench.verify.reader import Certificate
from support.certificates import arrays_of, verified
from support.proofs import CASES, bracket_of, optimum, with_poor_centers

DOCS = Path(__file__).parents[2] / "docs"
STATEMENT = "format data k distance scaled loss power gamma slack on_points fixed center"
EDITS = 60


def proved_by(problem, arrays):
    """What the argument gives, however far below its claim; 0 if it is refused."""
    try:
        given = problem.points, problem.column, plain_space(problem.space)
        return check(Certificate(arrays), *given, shortfall=1).lower_bound
    except InputError:
        return 0.0


def edited(array, rng):
    flat, at, kind = array.flatten(), rng.integers(max(array.size, 1)), rng.integers(7)
    if array.dtype.kind == "U":
        words = "packing partition cover lagrangian relaxed boxes line flat sites rows rims merged"
        return np.array(" ".join(rng.choice(words.split(), rng.integers(1, 3))))
    if array.ndim and kind < 2:  # Cut out or repeat a stretch.
        start, stop = np.sort(rng.integers(len(array) + 1, size=2))
        return np.concatenate(
            [array[:start], array[stop:]] if kind else [array[:stop], array[start:]]
        )
    if not array.size:
        return array
    if kind == 2:
        flat[at] = rng.choice(flat)
    elif kind == 3:
        flat = rng.permutation(flat)
    elif array.dtype.kind == "f":
        some = [at, slice(None), rng.random(flat.size) < 0.3][kind % 3]
        with np.errstate(over="ignore"):
            flat[some] *= rng.choice([0, -1, 0.5, 0.98, 1.02, 1.5, 1e3, np.float64(1e300)])
    else:
        flat = flat.astype(np.int64)
        flat[at] = [0, flat[at] + 1, flat[at] - 1][kind % 3]
        flat = flat.astype(array.dtype)
    return flat.reshape(array.shape)


def test_the_cases_have_every_proof_that_the_docs_list():
    found = {bracket_of(name).proof for name in CASES}
    for page, start in (("optimum.md", "## Proofs"), ("sums.md", "## Lower bounds")):
        table = (DOCS / page).read_text("utf-8").partition(start)[2].partition("\n## ")[0]
        listed = re.findall(r"`([^`]+)`", "".join(re.findall(r"(?m)^\| (`[^|]+)", table)))
        assert len(listed) > 3
        for name in set(listed) - {"proof", "none"}:
            assert any(re.fullmatch(name.replace("…", ".+"), each) for each in found), name


@pytest.mark.parametrize("name", CASES)
class TestEachProof:
    def test_its_certificate_gives_the_solver_s_figures(self, name):
        bracket = bracket_of(name)
        checked = verified(bracket)
        assert " ".join(checked.argument) == CASES[name].steps
        assert checked.cost == pytest.approx(bracket.upper, rel=1e-12)
        assert 0 < checked.lower_bound == pytest.approx(bracket.lower, rel=1e-9)

    def test_a_bound_that_is_one_percent_too_high_is_caught(self, name):
        honest = bracket_of(name)
        # The check may get more from an argument than the solver did, and a witness may hold more.
        problem, boast = honest.problem, {"claim": np.array(honest.upper)}
        reach = proved_by(problem, arrays_of(honest) | boast)
        planted = 1.01 * (reach if problem.objective.sums else optimum(problem))
        argument = replace(honest.arguments[-1], bound=planted)
        bracket = replace(with_poor_centers(honest), lower=planted, arguments=(argument,))
        try:
            assert verified(bracket).lower_bound < planted / 1.001
        except InputError as error:
            assert "not valid" in str(error)  # noqa: PT017  Either way, it is caught.

    def test_no_edit_verifies_above_the_optimum(self, name):
        problem, rng = CASES[name].problem, np.random.default_rng(0)
        arrays, best = arrays_of(with_poor_centers(bracket_of(name))), optimum(problem)
        keys = [key for key in arrays if key.split("_")[0] not in f"note {STATEMENT} centers"]
        assert proved_by(problem, arrays) > 0
        for _ in range(EDITS):
            changed = arrays | {"claim": np.array(best * rng.choice([1.0001, 1.02, 1.5]))}
            for key in rng.choice(keys, rng.integers(1, 4)):
                changed[key] = edited(changed[key], rng)
            assert proved_by(problem, changed) <= best

    @pytest.mark.parametrize("easier", ["k", "gamma", "fixed", "on_points"])
    def test_it_proves_no_more_of_an_easier_problem(self, name, easier):
        problem, arrays = (
            CASES[name].problem,
            arrays_of(with_poor_centers(bracket := bracket_of(name))),
        )
        value = {"k": problem.k + 1, "gamma": 0.5, "fixed": bracket.centers[:1], "on_points": False}
        if lower := proved_by(problem, arrays | {easier: np.asarray(value[easier])}):
            change = {"sites": None} if easier == "on_points" else {easier: value[easier]}
            assert lower <= optimum(replace(problem, **change))
