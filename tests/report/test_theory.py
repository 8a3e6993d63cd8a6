import math

import pytest

from coreset_bench.model import Claims
from support.runs import seeds

PROBABLY = Claims(alpha=2, certain=False)


@pytest.mark.parametrize(
    ("claims", "costs", "upper", "verdict"),
    [
        (Claims(alpha=2), [1.0, 2 + 1e-12], 1.0, "held"),
        (Claims(alpha=2), [1.0, 1.0, 2.1], 1.0, "broken"),
        (Claims(alpha=2), [1.0, 2.1], 1.5, "undecided"),
        (PROBABLY, [1.0, 1.5], 1.0, "held"),
        (PROBABLY, [50.0], 1.0, "undecided"),
        (PROBABLY, [1.0, 1.0, 1.0, 1.0, 50.0], 1.0, "undecided"),
        (PROBABLY, [1.0, 1.0, 2.1, 2.1, 2.1], 1.0, "undecided"),
        (PROBABLY, [3.0, 3.1, 3.2, 2.9, 3.0], 1.0, "broken"),
    ],
)
def test_verdicts_on_alpha(tables, claims, costs, upper, verdict):
    found = tables(seeds(costs, claims=claims, opt_upper=upper))
    assert [row["Verdict"] for row in found["claims"] + found["verdicts"]] == [verdict] * 2


@pytest.mark.parametrize(
    ("claims", "fields", "verdict"),
    [
        (Claims(alpha=2), {"opt_lower": 0.0}, "undecided"),
        (Claims(alpha=2), {"opt_lower": 0.0, "opt_upper": 0.0}, "broken"),
        (Claims(beta=1), {"n_centers": 3}, "broken"),
        (Claims(beta=1.5), {"n_centers": 3}, "held"),
        (Claims(size=10), {"size": 11}, "broken"),
        (Claims(rounds=2), {"rounds": 9}, "estimate"),
        (Claims(error=0), {"error": 1e-14}, "not refuted"),
        (Claims(error=0), {"error": 1e-6}, "broken"),
        (Claims(error=0.1, certain=False), {"error": math.inf}, "broken"),
    ],
)
def test_verdicts_on_other_claims(tables, claims, fields, verdict):
    (row,) = tables(seeds([1.0] * 5, claims=claims, **fields))["claims"]
    assert row["Verdict"] == verdict


def test_exponents_hold_everything_else_fixed(tables):
    rows = [
        {
            "cost": 1.0,
            "dataset_params": {"n": n},
            "n": n,
            "k": k,
            "params": {"eps": eps},
            "seconds": 1e-6 * n * k**2 / eps**0.5,
        }
        for n in (10, 100, 1000)
        for k in (2, 5)
        for eps in (0.1, 0.2)
    ]
    found = tables(rows)["exponents"]
    assert {(row["x"], row["Exponent"]) for row in found} == {
        ("n", "1.00"),
        ("k", "2.00"),
        ("1/ε", "0.500"),
    }
    assert len(found) == 4 + 6 + 6


def test_each_claim_has_its_own_certainty(tables):
    claims = Claims(alpha=1, beta=1, certain=["alpha"])
    found = tables(seeds([2.0], claims=claims, n_centers=3))["claims"]
    verdicts = [(row["Quantity"], row["Promised"], row["Verdict"]) for row in found]
    assert verdicts == [("α", "always", "broken"), ("β", "probably", "undecided")]
