"""The page in a real browser."""

import math

import numpy as np
import polars as pl
import pytest

from coreset_bench.model import Claims
from coreset_bench.report import write_report
from coreset_bench.report.contents import Contents
from coreset_bench.report.study import load_study
from coreset_bench.report.table_formats import latex
from coreset_bench.results import Answer, StoredOptimum
from support.browsers import ChromiumTab
from support.runs import make_run, seeds

LOOP, LEFT, EARLIER = "#332288", "#d55e00", "#b6bcc4"


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's report. The page must ask for nothing else and complain of nothing."""
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    file = tmp_path / "page.html"

    def open_report(folder):
        assert write_report([folder], file).stat().st_size < 5e6
        page.goto(file.as_uri())
        settled(page).evaluate("document.querySelectorAll('details').forEach((e) => e.open = true)")
        return settled(page)

    yield open_report
    page.close()
    assert complaints == []
    assert requests == [file.as_uri()]


def settled(page):
    ChromiumTab(page).settled()
    return page


def column(page, table, heading):
    headings = page.locator(f"#{table} th").all_inner_texts()
    return page.locator(f"#{table} td:nth-child({headings.index(heading) + 1})").all_inner_texts()


def test_the_slider_steps_through_the_rounds(show, planar_run):
    figure = show(planar_run).locator("figure", has_text="The rounds of loop")

    def dots():
        marks = (f'.role-mark path[fill="{c}"]:not([stroke])' for c in (EARLIER, LOOP, LEFT))
        return [figure.locator(selector).count() for selector in marks]

    def square():
        return figure.locator(f'.role-mark path[stroke="{LOOP}"]').get_attribute("transform")

    assert dots() == [0, 5, 4]
    first = square()
    figure.get_by_role("slider").fill("2")
    figure.get_by_text("Round 2: a net of 2, 1 centre, radius 1.000; 1 left").wait_for()
    assert dots() == [5, 3, 1]
    assert square() != first


def test_a_table_is_taken_from_the_page_as_it_is_shown(show, planar_run):
    page = show(planar_run)
    table = page.locator("#trials")
    table.get_by_role("button", name="Cost").click()
    table.get_by_role("button", name="Cost").click()
    with page.expect_download() as saving:
        table.get_by_role("button", name="Download CSV").click()
    assert saving.value.suggested_filename == "trials.csv"
    assert pl.read_csv(saving.value.path())["Cost"].to_list() == [10, 9, 1.1, 1]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#paper-alpha").get_by_role("button", name="Copy LaTeX").click()
    page.get_by_role("button", name="Copied LaTeX").wait_for()
    [paper] = (t for t in Contents(load_study([planar_run])).tables() if t.name == "paper-alpha")
    assert page.evaluate("navigator.clipboard.readText()") == latex(paper)


def test_a_broken_claim_stands_out_and_tables_sort_by_number(show, planar_run):
    page = show(planar_run)
    assert page.inner_text("#alerts .alarm") == "2 claims broken"
    assert "boast" in page.inner_text("#verdicts tbody tr.alarm:first-child")
    assert page.locator('#theory .role-mark path[stroke="#cc3311"]').count() == 1
    cost = page.locator("#trials").get_by_role("button", name="Cost")
    for descending in (False, True):
        cost.click()
        costs = list(map(float, column(page, "trials", "Cost")))
        assert costs == sorted(costs, reverse=descending)


def test_a_figure_is_saved_from_the_page(show, planar_run):
    page = show(planar_run)
    with page.expect_download() as saving:
        page.get_by_role("button", name="SVG").first.click()
    assert saving.value.suggested_filename == "clumps-linf-k-2-alpha-against-beta.svg"
    assert "farthest-first" in saving.value.path().read_text("utf-8")


def test_user_text_stays_text(show, tmp_path):
    text = "</script><b id=x>$style '\"\\"
    names = {"dataset": text, "algorithm": text, "space": text, "answer": Answer(np.eye(2))}
    rows = [
        *({**names, "cost": 1.0, "k": k, "params": {text: text * k}} for k in (2, 3)),
        {**names, "k": 3, "cost": 1.0, "params": {text: text * 2}},
        {**names, "status": "error", "message": text, "traceback": text},
    ]
    optimum = StoredOptimum(np.eye(2), 1.0, 1.0, text)
    page = show(make_run(tmp_path / "run", rows, name=text, points=np.eye(2), optimum=optimum))
    page.locator("#choice .role-mark.mark-symbol path").last.hover()
    assert text in page.inner_text("#vg-tooltip-element")
    assert page.inner_text("h1") == text
    assert column(page, "failures", "Reason") == [text]
    for section in ("choice", "theory", "picture"):
        assert text in page.locator(f"#{section} figure svg").last.text_content()
    assert page.locator("b, #x").count() == 0


def test_one_row(show, tmp_path):
    page = show(make_run(tmp_path / "run", [{"cost": 1.5}], planned=4))
    assert page.inner_text("#summary").startswith("1 trial of 1 algorithm on 1 problem: 1 finished")
    assert page.inner_text("#alerts") == "The sweep stopped with 3 trials to go"
    assert column(page, "ranking-beta", "α") == ["1.500"]
    assert page.locator("#choice figure").count() == 1


def test_all_rows_failed(show, tmp_path):
    failed = {"status": "error", "message": "boom", "opt_lower": None, "opt_upper": None}
    page = show(make_run(tmp_path / "run", seeds([None] * 3, **failed, traceback="line 7")))
    assert page.inner_text("#alerts .alarm") == "3 trials failed"
    assert column(page, "failures", "Trials") == ["3"]
    assert column(page, "optima", "Status") == ["not found"]
    assert "line 7" in page.locator("#trust > details").last.text_content()
    assert page.locator("figure").count() == 0


def test_zero_and_infinite_values(show, tmp_path):
    summary = {"size": 5, "error_kind": "cost", "opt_lower": 0.0, "opt_upper": 0.0}
    rows = [
        {"algorithm": name, "cost": cost, "error": error, "seconds": seconds, **summary}
        for name, cost, error, seconds in [
            ("exact", 0.0, 0.0, 0.0),
            ("close", 0.0, 1e-3, 1.0),
            ("rough", 0.0, 50.0, 1e-3),
            ("lost", 1.0, math.inf, 1.0),
        ]
    ]
    figure = show(make_run(tmp_path / "run", rows)).locator("figure", has_text="error against size")
    assert "1 left out with an infinite mean" in figure.text_content()
    marks = figure.locator(".role-mark.mark-symbol path[fill]:not([stroke])").all()
    heights = [mark.bounding_box()["y"] for mark in marks]
    assert len(heights) == 3
    assert np.diff(sorted(heights)).min() > 10


@pytest.mark.parametrize(("problems", "settings"), [(1000, 4), (1, 20_000)])
def test_twenty_thousand_rows(show, tmp_path, problems, settings):
    rng = np.random.default_rng(0)
    rows = [
        {
            "dataset_params": {"seed": index % problems},
            "params": {"eps": 1 / (2 + index // problems % settings)},
            "seed": index // (problems * settings),
            "claims": Claims(alpha=3, beta=9),
            "n_centers": int(rng.integers(2, 9)),
            **dict(zip(("cost", "seconds", "peak_mb"), 1 + rng.random(3), strict=True)),
        }
        for index in range(20_000)
    ]
    points = rng.random((5000, 2))
    optimum = StoredOptimum(np.eye(2), 1.0, 1.0, "witness")
    rows = [{**row, "n": len(points)} for row in rows]
    page = show(make_run(tmp_path / "run", rows, points=points, optimum=optimum))
    if problems > 1:
        page.locator("#trials").get_by_label("every problem").check()
    assert page.inner_text("#trials .pager").startswith("Rows 1 to 20 of 20,000")
    assert page.locator("#choice figure").count() == 2
    assert page.locator("#picture figure").count() == 1
