"""Quality against what it costs: centres, points or time."""

import math
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from coreset_bench.model.bracket import ratio
from coreset_bench.report.averages import (
    AGAINST_ROUGH,
    FRONTIERS,
    SUMMARY_TIME,
    as_drawn,
    on_frontier,
)
from coreset_bench.report.figures.axis import Axis, drawable
from coreset_bench.report.figures.brackets import BAR, BEST_KNOWN, bar_ends, bracket_note
from coreset_bench.report.figures.figure import TOOLTIP, Figure, Spec, keyed, layer, tooltips
from coreset_bench.report.figures.look import GREY, INK, Style
from coreset_bench.report.study import Study
from coreset_bench.results.measures import KEPT_EVERY_ROW, Measure
from coreset_bench.score.measure import EXACT
from coreset_bench.wording import number_text, span_text

WIDTH, HEIGHT = 490, 320
LIFT = 8  # Of a label, clear of its mark's whisker.
RING_RADIUS, GAP, LETTER = 9, 10, 5.8  # In pixels. Few letters of a label are wider.
RING = {"size": 230, "stroke": INK, "strokeWidth": 1}
DASHED = {"color": INK, "strokeDash": [5, 3], "strokeWidth": 1, "clip": True}
MAX_POINTS = 500
NO_LARGER = {"beta": " with no more centres", "size": " with no more points"}


def tradeoff_figures(study: Study, problem: Spec) -> list[Figure]:
    cells = as_drawn(study.cells.filter(pl.col("problem") == problem["problem"]))
    figures = []
    extras = [(name, *rest) for name in study.extras for rest in (["size"], ["seconds", "beta"])]
    for criteria in (*FRONTIERS, *extras, *AGAINST_ROUGH):
        measured = cells.drop_nulls(criteria)
        if criteria[1] == "beta" and (measured["beta"] == 1).all():
            continue
        if criteria in AGAINST_ROUGH:
            measured = measured.filter(pl.col(f"{criteria[1]}_most").is_finite())
        elif "size" in criteria and len(measured) == 1 < len(cells):
            continue  # A lone summary among centres is on no trade-off.
        # Errors in cost and errors over ranges are different quantities.
        groups = measured.partition_by("error_kind") if criteria[0] == "error" else [measured]
        for group in groups:
            if group.select(pl.col(criteria[0]).is_finite().any()).item():
                figures.append(_figure(study, problem, group, criteria))
    return figures


def _figure(study: Study, problem: Spec, cells: pl.DataFrame, criteria: tuple[str, ...]) -> Figure:
    y, x, *third = criteria
    measures = study.measures
    finite = cells.with_columns(frontier=on_frontier(criteria, measures[y].sign)).filter(
        pl.col(y).is_finite()
    )
    spared = pl.int_range(pl.len()) % (len(finite) // MAX_POINTS + 1) == 0
    drawn = finite.filter(spared | pl.col("frontier")).head(2 * MAX_POINTS)
    rows = [_row(cell, x, y, measures) for cell in drawn.to_dicts()]
    wide = cells["wide"].any()
    curve = _reference(study, problem, rows, wide) if x == "beta" else []
    across_title = f"rough {BEST_KNOWN}" if wide and x == "rough_alpha" else measures[x].title
    across = Axis(across_title, (row[key] for row in rows for key in ("x", "left", "right")))
    heights = [row[key] for row in rows for key in ("y", "bottom", "top")] + bar_ends(rows)
    # The curve may leave by the bottom edge, so that it does not squeeze the marks.
    floor = min(row["bottom"] for row in rows) / 2
    heights += [max(point["y"], floor) for point in curve]
    title = "exact error" if y == "error" and cells["error_kind"][0] == EXACT else measures[y].title
    up = Axis(BEST_KNOWN if wide and y == "alpha" else title, heights)
    _unring_above(curve, rows, across, up)
    ringed = criteria not in AGAINST_ROUGH and measures[y].sign != 0
    caption = [
        "Marks are means over the seeds (time: the median); whiskers span the seeds.",
        f"Ringed: nothing{NO_LARGER[third[0]] if third else ''} is better on both axes." * ringed,
        f"{cells['kept_all'].sum():,} {KEPT_EVERY_ROW}, and so cannot be ringed."
        * bool(ringed and cells["kept_all"].any()),
        "A net's error and a sample's differ in kind, so each has its own frontier."
        * (y == "error" and cells["error_group"].n_unique() > 1),
        "Dashed: farthest-first from row 0 with as many centres, which beats any mark above it."
        * bool(curve),
        bracket_note(drawn.to_dicts()) * (y == "alpha"),
        f"{SUMMARY_TIME} So summaries have a frontier of their own."
        * (third == ["beta"] and ringed and cells["size"].count() > 0),
        _left_out(len(cells) - len(finite), "with an infinite mean"),
        _left_out(len(finite) - len(rows), "to keep the chart readable"),
    ]
    measure = f"{cells['error_kind'][0].capitalize()} error" if y == "error" else measures[y].word
    measure = measure.capitalize() if y == "size" else measure
    return Figure(
        f"{measure} against {measures[x].word}",
        problem["label"],
        " ".join(filter(None, caption)),
        _chart(rows, curve, across, up, study.styles),
        key="rings: frontier" * ringed
        + "; dashed: farthest-first with as many centres" * bool(curve),
    )


def _chart(
    rows: list[Spec], curve: list[Spec], across: Axis, up: Axis, styles: dict[str, Style]
) -> Spec:
    at: Spec = {"x": across.channel("x"), "y": up.channel("y")}
    key = keyed(
        {row["algorithm"]: styles[row["algorithm"]] for row in rows}, {"field": "algorithm"}
    )
    own = {"color": key["color"], **at}
    joined = [row for row in rows if ", " not in row["config"]]  # One parameter varies along them.
    layers = [
        layer(curve, "line", DASHED, **at),
        layer(joined, "line", {"strokeWidth": 1, "opacity": 0.35}, **own),
        layer([row for row in rows if row["open"]], "rule", BAR, **own, y2={"field": "open"}),
        layer(rows, "rule", {}, **own | {"y": up.channel("bottom")}, y2={"field": "top"}),
        layer(rows, "rule", {}, **own | {"x": across.channel("left")}, x2={"field": "right"}),
        layer([row for row in rows if row["frontier"]], "point", RING, **at),
        layer(rows, "point", {"filled": True, "size": 70, **TOOLTIP}, **at, **key),
        *_labels(rows, across, up, at),
    ]
    return {"width": WIDTH, "height": HEIGHT, "layer": layers, "usermeta": {"narrows": True}}


def _unring_above(curve: list[Spec], rows: list[Spec], across: Axis, up: Axis) -> None:
    """A mean over seeds with several β can lie above the curve, though no seed of it does."""
    drawn = [point for point in curve if point["y"] > 0 or up.kind != "log"]
    xs, ys = (
        [axis.share(point[key]) for point in drawn] for axis, key in ((across, "x"), (up, "y"))
    )
    for row in rows if drawn else ():
        line = np.interp(across.share(row["x"]), xs, ys, left=np.inf)
        row["frontier"] &= bool(up.share(row["y"]) <= line + 1e-9)


def _left_out(count: int, why: str) -> str:
    return f"{count:,} left out {why}." if count else ""


def _row(cell: Spec, x: str, y: str, measures: dict[str, Measure]) -> Spec:
    top = cell[f"{y}_most"]
    figures = {
        each.word: number_text(cell[name])
        for name, each in measures.items()
        if cell[name] is not None
    }
    figures[measures["alpha"].word] = span_text(cell["alpha_min"], cell["alpha_max"])
    params = cell["config"].removeprefix(cell["algorithm"])[2:-1].split(", ")
    return {
        **{name: cell[name] for name in ("algorithm", "config", "frontier")},
        **tooltips({"algorithm": cell["config"]} | figures),
        "label": ", ".join(each for each in params if not each.startswith(f"{x}=")),
        "x": cell[x],
        "left": cell[f"{x}_least"],
        "right": cell[f"{x}_most"],
        "y": cell[y],
        "bottom": cell[f"{y}_least"],
        "top": top if drawable(top) else None,
        "open": cell.get(f"{y}_open"),
    }


def _reference(study: Study, problem: Spec, rows: list[Spec], wide: bool) -> list[Spec]:
    """Farthest-first's α, as far along β as the chart goes."""
    stored, k = study.optima.get(problem["problem"]), problem["k"]
    if stored is None or (costs := stored.farthest_first) is None:
        return []
    last = max(k, round(k * max(row["right"] for row in rows)))
    counts = np.unique(np.geomspace(k, last, 80).round().astype(int))
    optimum = problem["upper" if wide else "lower"]
    return [
        {"x": count / k, "y": ratio(float(costs[count - 1]), optimum)}
        for count in counts[counts <= len(costs)].tolist()
        if len(counts) > 1 and (optimum or not costs[count - 1])
    ]


def _labels(rows: list[Spec], across: Axis, up: Axis, at: Spec) -> list[Spec]:
    """Each mark's parameters beside it, wherever they cover nothing else."""
    spots = [(across.share(row["x"]) * WIDTH, up.share(row["y"]) * HEIGHT) for row in rows]
    taken = [(x - RING_RADIUS, x + RING_RADIUS, y) for x, y in spots]
    placed: dict[str, list[Any]] = {"left": [], "right": []}
    texts = [row["label"] for row in rows]
    for row, text, (x, y) in list(zip(rows, texts, spots, strict=True))[:60]:
        near = (math.dist((x, y), spot) < 11 for spot in spots)
        if set(compress(texts, near)) != {text}:
            continue  # It could be read as another mark's.
        width = LETTER * len(text)
        for align, start in (("left", x + GAP), ("right", x - GAP - width)):
            free = all(
                abs(y + LIFT - c) > RING_RADIUS + 6 or start > b or start + width < a
                for a, b, c in taken
            )
            if text and free and 0 < start < WIDTH - width:
                placed[align].append({"x": row["x"], "y": row["y"], "text": text})
                taken.append((start, start + width, y + LIFT))
                break
    look, words = {"fontSize": 10, "color": GREY, "dy": -LIFT}, {"field": "text"}
    return [
        layer(placed[align], "text", {**look, "align": align, "dx": dx}, **at, text=words)
        for align, dx in (("left", GAP), ("right", -GAP))
    ]
