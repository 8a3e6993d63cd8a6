"""What a figure leads with, as the bracket on OPT widens."""

import pytest

from coreset_bench.report.contents import Contents
from coreset_bench.report.study import load_study
from support.runs import make_run, seeds


def drawn(tmp_path, lower, section):
    """The α figure of a cost of 101, with its marks, bars and axis, where the best known is 100."""
    rows = [
        row for k in (2, 3) for row in seeds([101.0] * 2, k=k, opt_lower=lower, opt_upper=100.0)
    ]
    study = load_study([make_run(tmp_path / "run", rows)])
    figure = next(iter(Contents(study).figures(section, study.problems.row(0, named=True), True)))
    layers = figure.spec.get("concat", [figure.spec])[0]["layer"]
    (marks,) = (each for each in layers if each["mark"].get("filled"))
    return figure.caption, marks["data"]["values"][0], marks["encoding"]["y"]


@pytest.mark.parametrize("section", ["choice", "theory"])
def test_a_narrow_bracket_leads_with_the_proven_end(tmp_path, section):
    _, mark, axis = drawn(tmp_path, 98.0, section)
    assert (mark["y"], mark["open"]) == pytest.approx((101 / 98, 1.01))
    assert "α" in axis["title"]


@pytest.mark.parametrize("section", ["choice", "theory"])
def test_a_wide_bracket_leads_with_the_best_known(tmp_path, section):
    caption, mark, axis = drawn(tmp_path, 1.0, section)
    assert (mark["y"], mark["open"]) == pytest.approx((1.01, 101))
    assert axis["title"] == "cost over the best known"
    assert axis["scale"]["domain"][1] < 1.1
    assert "up to 100 times that" in caption


@pytest.mark.parametrize("section", ["choice", "theory"])
def test_with_no_bound_there_is_no_bar_and_the_caption_says_why(tmp_path, section):
    caption, mark, _ = drawn(tmp_path, 0.0, section)
    assert (mark["y"], mark.get("open")) == (1.01, None)
    assert "any amount higher" in caption
