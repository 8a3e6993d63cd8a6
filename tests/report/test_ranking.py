import math

import numpy as np
import pytest
from scipy import stats

from coreset_bench.report.averages import FRONTIERS, on_frontier
from coreset_bench.report.ranking import ranking_tables
from coreset_bench.report.study import load_study
from coreset_bench.results import StoredOptimum
from support.runs import make_run, seeds


def column(rows, name):
    return {row["Algorithm"]: row[name] for row in rows}


def test_only_equal_beta_is_ranked(tables):
    rows = [
        *seeds([2, 2], algorithm="plain"),
        *seeds([3, 3], algorithm="worse"),
        *seeds([4, 4], algorithm="frugal", n_centers=1),
        *seeds([0.5, 0.5], algorithm="wide", n_centers=8),
        *seeds([0.5, 0.5], algorithm="as_wide", n_centers=8),
        {"algorithm": "varies", "seed": 0, "cost": 0.1, "n_centers": 8},
        {"algorithm": "varies", "seed": 1, "cost": 0.1, "n_centers": 6},
    ]
    found = tables(rows)
    assert column(found["ranking-beta"], "Rank") == {
        "plain": "1 of 3",
        "worse": "2 of 3",
        "frugal": "3 of 3",
        "wide": "1 of 2",
        "as_wide": "1 of 2",
        "varies": "",
    }
    assert found["overview"][0]["Best with k centres"] == "plain"


def test_a_failed_seed_does_not_improve_a_rank(tables):
    rows = [
        *seeds([2, 9], algorithm="steady"),
        *seeds([3, 9], algorithm="slow"),
        {"algorithm": "lucky", "cost": 1.0},
        {"algorithm": "lucky", "seed": 1, "status": "timeout", "message": "over 60 s"},
    ]
    found = tables(rows)
    assert column(found["ranking-beta"], "Rank") == {
        "steady": "1 of 2",
        "slow": "2 of 2",
        "lucky": "",
    }
    assert column(found["ranking-beta"], "Seeds")["lucky"] == "1 of 2"
    assert found["overview"][0]["Best with k centres"] == "steady"
    assert column(found["failures"], "Reason") == {"lucky": "over 60 s"}


def test_summaries_are_ranked_at_the_size_they_were_allowed(tables):
    def summary(name, allowed, size, error, kind="cost"):
        fields = {"params": {"size": allowed}, "size": size, "error": error, "error_kind": kind}
        return {"algorithm": name, "cost": 1.0, "n": 1000, **fields}

    rows = [
        summary("merged", 100, 97, 0.1),
        summary("full", 100, 100, 0.2),
        summary("hopeless", 100, 100, math.inf),
        summary("cheat", 100, 150, 0.01),
        summary("net", 100, 100, 0.001, "range"),
        summary("sample", 100, 100, 0.002, "range"),
    ]
    found = tables(rows)["ranking-size"]
    ranks = {name: rank for name, rank in column(found, "Rank").items() if rank}
    assert ranks == {"merged": "1 of 3", "full": "2 of 3", "hopeless": "3 of 3"}
    assert column(found, "Error")["hopeless"] == "∞"


@pytest.mark.parametrize(
    ("cost", "lower", "upper", "alpha", "status"),
    [
        (3.0, 2.0, 2.0, "1.500", "proved"),
        (3.0, 2.0, 2.5, "[1.200, 1.500]", "bracket"),
        (3.0, 0.0, 2.0, "≥ 1.500", "no lower bound"),
        (0.0, 0.0, 0.0, "1", "proved"),
        (3.0, 0.0, 0.0, "∞", "proved"),
    ],
)
def test_alpha_shows_what_the_bracket_allows(tables, cost, lower, upper, alpha, status):
    found = tables(seeds([cost] * 2, opt_lower=lower, opt_upper=upper))
    assert found["ranking-beta"][0]["α"] == found["trials"][0]["α"] == alpha
    assert found["optima"][0]["Status"] == status


def test_intervals_and_paired_tests_match_scipy(tmp_path):
    rng = np.random.default_rng(0)
    best = 2 + rng.random(8)
    costs = {
        "best": best,
        "near": best[:6] + rng.normal(0.5, 0.3, 6),
        "far": best + 1 + rng.random(8),
    }
    rows = [row for name, each in costs.items() for row in seeds(each, algorithm=name)]
    _, ranking, _, paired = ranking_tables(load_study([make_run(tmp_path, rows[::-1])]))
    for name, interval in ranking.frame.select("Algorithm", "95% interval").rows():
        expected = stats.ttest_1samp(costs[name], 0).confidence_interval()
        assert tuple(interval.values()) == pytest.approx(expected)
    assert paired.frame["Algorithm"].to_list() == ["near", "far"]
    for row in paired.frame.to_dicts():
        mine = costs[row["Algorithm"]]
        theirs = best[: len(mine)]
        test = stats.ttest_rel(mine, theirs)
        assert row["Shared seeds"] == len(mine)
        assert row["Adjusted p"] == pytest.approx(min(1, 3 * test.pvalue), abs=1e-11)
        percent = 100 * np.array(test.confidence_interval()) / theirs.mean()
        assert list(row["95% interval, %"].values()) == pytest.approx(percent)


@pytest.mark.parametrize(
    ("other", "reading"),
    [
        ([2, 2], "worse"),
        ([1, 1], "not told apart"),
        ([1 + 1e-15] * 2, "not told apart"),
        ([1.1, 9], "not told apart"),
        ([2], "no test"),
    ],
)
def test_readings_of_degenerate_pairs(tables, other, reading):
    (row,) = tables([*seeds([1.0, 1.0]), *seeds(map(float, other), algorithm="b")])["paired"]
    assert row["Reading"] == reading


def test_farthest_first_gets_as_many_centres(tables):
    curve = np.array([9.0, 2.0, 0.9, 0.5])
    optimum = StoredOptimum(np.zeros((2, 2)), 1.0, 1.0, "witness", farthest_first=curve)
    rows = [
        {"algorithm": "wins", "cost": 0.8, "n_centers": 3},
        *seeds([0.8, 0.81, 0.82], algorithm="loses", n_centers=4),
        *seeds([0.1, 0.4, 1.3], algorithm="noisy", n_centers=4),
        {"algorithm": "beyond", "cost": 0.1, "n_centers": 40},
    ]
    found = tables(rows, optimum=optimum)
    expected = {"wins": "0.9000", "loses": "0.5000", "noisy": "0.5000", "beyond": "≤ 0.5000"}
    assert column(found["ranking-beta"], "Farthest-first α") == expected
    beaten = found["overview"][0]["Beaten by farthest-first with as many centres"]
    assert beaten == "loses; on the mean only: noisy"
    assert column(found["ranking-beta"], "Beaten by it on")["noisy"] == "1 of 3 seeds"
    tests = [row for row in found["paired"] if row["Against"] == "farthest-first"]
    assert column(tests, "Reading") == {
        "wins": "no test",
        "loses": "worse",
        "noisy": "not told apart",
    }


def test_frontiers(tmp_path):
    curve = np.array([9.0, 5.0, 0.9, 0.5])
    optimum = StoredOptimum(np.zeros((2, 2)), 1.0, 1.0, "witness", farthest_first=curve)
    rows = [
        {"algorithm": "good", "cost": 2.0, "seconds": 2.0},
        {"algorithm": "quick", "cost": 3.0, "seconds": 1.0},
        {"algorithm": "poor", "cost": 3.0, "seconds": 3.0},
        {"algorithm": "wide", "cost": 0.8, "seconds": 0.1, "n_centers": 4},
        {"algorithm": "lucky", "cost": 1.0},
        {"algorithm": "lucky", "seed": 1, "status": "crashed"},
    ]
    cells = load_study([make_run(tmp_path, rows, optimum=optimum)]).cells
    by_beta, by_time = (cells.filter(on_frontier(each))["algorithm"] for each in FRONTIERS[:2])
    assert by_beta.to_list() == ["good"]
    assert by_time.to_list() == ["good", "quick", "wide"]


def test_a_summary_is_not_passed_off_as_a_quick_solver(tables):
    summary = {"algorithm": "some", "size": 99, "error": 0.0, "error_kind": "cost"}
    rows = [
        {"cost": 1.0, **summary},
        {"cost": 2.0},
        {"cost": 2.0, "algorithm": "b", "seconds": 1.0},
    ]
    (row,) = tables(rows)["overview"]
    assert (row["Best with k centres"], row["Through a summary of size"]) == ("some", "99")
    assert row["Best with no summary"] == "a and 1 more, rank 2 of 3"


def test_farthest_first_is_named_and_gets_no_ring_above_its_line(tables, tmp_path):
    optimum = StoredOptimum(np.eye(2), 1.0, 1.0, "witness", farthest_first=np.array([9.0, 1.5]))
    found = tables(seeds([1.8, 1.9], algorithm="gonzalez"), optimum=optimum)
    assert found["overview"][0]["Best with k centres"] == "gonzalez (farthest-first)"
    assert load_study([tmp_path / "run"]).cells.filter(on_frontier(FRONTIERS[0])).is_empty()


@pytest.mark.parametrize(
    "change",
    [
        {"gamma": 0.9},
        {"slack": 0.1},
        {"centers": "points"},
        {"objective": "sum"},
        {"dataset_params": {"seed": 1}},
        {"space_params": {"base": "linf"}},
    ],
)
def test_unlike_problems_are_never_pooled(tables, change):
    found = tables([{"cost": 1.0}, {"cost": 2.0, "algorithm": "b", **change}])
    assert len({row["Problem"] for row in found["ranking-beta"]}) == 2
    assert "paired" not in found


def test_runs_are_compared_against_their_tightest_bracket(tables, tmp_path):
    old = make_run(tmp_path / "old", seeds([3.0, 3.0], opt_lower=1.0, opt_upper=2.0, seconds=0.25))
    new = make_run(tmp_path / "new", seeds([2.5, 2.5], opt_lower=2.0, opt_upper=2.4, seconds=0.75))
    found = tables(folders=[old, new, old])
    assert column(found["ranking-beta"], "α") == {"a (run=new)": "1.250", "a (run=old)": "1.500"}
    assert [row["Against"] for row in found["paired"]] == ["a (run=new)"]
    (change,) = found["changes"]
    assert (change["α"], change["α was"], change["Time, as a multiple"]) == ("1.250", "1.500", "3")


def test_runs_on_changed_data_are_kept_apart(tables, tmp_path):
    folders = [make_run(tmp_path / h, [{"cost": 1.0}], name="same", data_hash=h) for h in "12"]
    found = tables(folders=folders)
    assert [row["Data set"] for row in found["data"]] == ["sites (hash=1)", "sites (hash=2)"]
    assert "paired" not in found


def test_a_summary_that_kept_every_row_never_wins(tables):
    def summary(name, size, cost):
        fields = {"params": {"size": 100}, "size": size, "error": cost - 1, "error_kind": "cost"}
        return {"algorithm": name, "cost": cost, **fields}

    found = tables([summary("all", 100, 1.0), summary("some", 50, 1.5), summary("few", 9, 2.0)])
    (row,) = found["overview"]
    assert row["Best with k centres"] == row["Lowest error at each shared size"] == "some"
    ranks = {"all": "kept every row", "some": "1 of 2", "few": "2 of 2"}
    assert column(found["ranking-size"], "Rank") == column(found["ranking-beta"], "Rank") == ranks
