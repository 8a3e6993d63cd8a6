"""One algorithm's measures beside its claims, as n, k or ε varies."""

from collections import defaultdict

import polars as pl

from coreset_bench.report.averages import as_drawn
from coreset_bench.report.figures.axis import Axis, drawable
from coreset_bench.report.figures.brackets import BAR, BEST_KNOWN, bar_ends, bracket_note
from coreset_bench.report.figures.figure import TOOLTIP, Figure, Spec, keyed, layer, tooltips
from coreset_bench.report.figures.look import ALARM, GREY, SHAPES, Style
from coreset_bench.report.study import Study
from coreset_bench.report.theory import SERIES, VARIABLES
from coreset_bench.results.measures import CLAIMED, MEASURES
from coreset_bench.wording import number_text

MAX_POINTS = 400
CAPTION = (
    "Solid: the mean over the seeds (time: the median), with whiskers that span them. Dashed: "
    "the claim, where there is one."
)


def scaling_figures(
    study: Study, broken: set[tuple[int, str]], variable: str, held: str
) -> list[Figure]:
    """For the problems that `held` labels. `broken` holds (cell, quantity)."""
    fixed, line = SERIES[variable]
    cells = study.cells.filter(pl.col(fixed) == held).drop_nulls(variable)
    cells = as_drawn(cells.filter(pl.col(variable).n_unique().over(line) > 1))
    by_algorithm: dict[str, list[Spec]] = defaultdict(list)
    for cell in cells.sort(pl.col("cell").min().over(line), variable).to_dicts():
        by_algorithm[cell["algorithm"]].append({**cell, "x": cell[variable], "line": cell[line]})
    return [
        _figure(own, VARIABLES[variable], held, study.styles[algorithm].colour, broken)
        for algorithm, own in by_algorithm.items()
    ]


def _figure(
    cells: list[Spec], variable: str, held: str, colour: str, broken: set[tuple[int, str]]
) -> Figure:
    lines = dict.fromkeys(cell["line"] for cell in cells)
    styles = {line: Style(colour, shape) for line, shape in zip(lines, SHAPES, strict=False)}
    drawn = [cell for cell in cells if cell["line"] in styles][:: len(cells) // MAX_POINTS + 1]
    panels = [
        _panel(drawn, variable, styles, quantity, broken)
        for quantity in MEASURES
        if any(drawable(cell[quantity]) for cell in drawn)
        and not (quantity == "beta" and drawn[0]["size"])  # A summary's β is always 1.
    ]
    any_broken = any((cell["cell"], name) in broken for cell in drawn for name in CLAIMED)
    return Figure(
        f"{drawn[0]['algorithm']} as {variable} varies",
        held,
        CAPTION
        + f" {bracket_note(drawn)}".rstrip()
        + f" {len(drawn):,} of {len(cells):,} drawn." * (len(drawn) < len(cells)),
        {"concat": panels, "columns": len(panels), "spacing": 18},
        key="solid: measured; dashed: claimed" + "; red ring: broken" * any_broken,
        choice=drawn[0]["algorithm"],
    )


def _claim(cell: Spec, quantity: str) -> str:
    claim = cell.get(f"claimed_{quantity}")
    return "" if claim is None else number_text(claim)


def _panel(
    cells: list[Spec],
    variable: str,
    styles: dict[str, Style],
    quantity: str,
    broken: set[tuple[int, str]],
) -> Spec:
    sources = {
        "y": quantity,
        "bottom": f"{quantity}_least",
        "top": f"{quantity}_most",
        "open": f"{quantity}_open",
        "claim": f"claimed_{quantity}",
    }
    rows = [
        {
            "x": cell["x"],
            "line": cell["line"],
            **tooltips(
                {
                    "algorithm": cell["line"],
                    "value": number_text(cell[quantity]),
                    "claim": _claim(cell, quantity),
                }
            ),
            "broken": (cell["cell"], quantity) in broken,
            **{key: cell[name] for key, name in sources.items() if drawable(cell.get(name))},
        }
        for cell in cells
        if drawable(cell[quantity])
    ]
    values = sorted({row["x"] for row in rows})
    x = Axis(variable, values).channel("x", values if len(values) <= 6 else None)
    heights = [row.get(key) for row in rows for key in sources if key != "open"] + bar_ends(rows)
    leads = cells[0]["wide"] and quantity == "alpha"
    up = Axis(BEST_KNOWN if leads else CLAIMED.get(quantity, quantity), heights)
    at = {"x": x, "y": up.channel("y")}
    detail = {"field": "line"}
    key = keyed(styles, detail)
    claims = [row for row in rows if "claim" in row]
    claimed = {"x": x, "y": up.channel("claim")}
    alarm = {"size": 300, "stroke": ALARM, "strokeWidth": 2.5}
    own, dashed = {"color": key["color"]}, {"color": GREY, "strokeDash": [5, 3], "strokeWidth": 1}
    solid = {"color": styles[rows[0]["line"]].colour, "strokeWidth": 1.5}
    bracketed = [row for row in rows if "open" in row]
    layers = [
        layer(claims, "line", dashed, **claimed, detail=detail),
        layer(claims, "tick", {"color": GREY, "orient": "horizontal", "size": 14}, **claimed),
        layer(bracketed, "rule", BAR, **at, **own, y2={"field": "open"}),
        layer(rows, "rule", {}, x=x, y=up.channel("bottom"), y2={"field": "top"}, **own),
        layer(rows, "line", solid, **at, detail=detail),
        layer(rows, "point", {"filled": True, "size": 55, **TOOLTIP}, **at, **key),
        layer([row for row in rows if row["broken"]], "point", alarm, **at),
    ]
    return {"width": 215, "height": 160, "layer": layers}
