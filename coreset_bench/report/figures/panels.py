"""The figure that papers print: a panel for each data set, one legend, and no title."""

import polars as pl

from coreset_bench.report.figures.axis import Axis, drawable
from coreset_bench.report.figures.figure import Figure, Spec, keyed, layer
from coreset_bench.report.figures.look import Style, styles_for
from coreset_bench.report.paper import Comparison
from coreset_bench.report.study import Study

WIDTH, HEIGHT = 200, 150
MAX_PANELS, ACROSS, MAX_TITLE = 24, 4, 16
VARIABLES = {"allowed": "points in the summary", "k": "k", "entrant": ""}


def paper_figures(study: Study, found: Comparison) -> list[Figure]:
    """Along the summaries' size, for each k; or else along k; or else the algorithms in a row."""
    about = study.problems.select("problem", "dataset_label", "space_label", "setting")
    entries = found.entries.filter(pl.col("mean").is_finite()).join(
        about, on="problem", maintain_order="left"
    )
    telling = [name for name in ("space_label", "setting") if entries[name].n_unique() > 1]
    entries = entries.with_columns(panel=pl.concat_str("dataset_label", *telling, separator=" · "))
    if not 0 < entries["panel"].n_unique() <= MAX_PANELS:
        return []
    names = entries["entrant"].unique(maintain_order=True).to_list()
    algorithms = dict(entries.select("entrant", "algorithm").rows())
    is_each_once = len({*algorithms.values()}) == len(names)
    styles = (
        {name: study.styles[algorithms[name]] for name in names}
        if is_each_once
        else styles_for(names)
    )
    if not entries["allowed"].max():
        return [_figure(found, entries, "k" if entries["k"].n_unique() > 1 else "entrant", styles)]
    sized = entries.filter(pl.col("allowed") > 0).sort("k", maintain_order=True)
    return [_figure(found, own, "allowed", styles) for own in sized.partition_by("k")]


def _figure(found: Comparison, entries: pl.DataFrame, x: str, styles: dict[str, Style]) -> Figure:
    groups = entries.partition_by("panel")
    across = ACROSS if len(groups) % ACROSS == 0 or len(groups) > 9 else 3
    title = "cost / best known" if found.is_bracketed else found.measure.word
    title = found.measure.title if len(found.measure.title) <= MAX_TITLE else title
    panels = [
        _panel(own.to_dicts(), x, title, styles, at % across == 0) for at, own in enumerate(groups)
    ]
    along = f" against {VARIABLES[x]}" * (x != "entrant")
    at_k = f"k = {entries['k'][0]}" * (entries["k"].n_unique() == 1)
    caption = f"Means of {found.measure.title}{along}, with one standard deviation over the seeds."
    chart = {"concat": panels, "columns": across, "spacing": 14}
    return Figure(f"{found.name} {at_k}".strip(), "paper", caption, chart, is_titled=False)


def _panel(cells: list[Spec], x: str, title: str, styles: dict[str, Style], is_first: bool) -> Spec:
    signed = any(cell["mean"] < 0 for cell in cells)
    rows = []
    for cell in cells:
        mean, sd = cell["mean"], cell["sd"] if drawable(cell["sd"]) else 0.0
        # A bar that would pass 0 is drawn upwards only.
        low = mean - sd if signed or mean > sd else mean
        rows.append(
            {"x": cell[x], "y": mean, "low": low, "high": mean + sd, "name": cell["entrant"]}
        )
    up = Axis(title, (row[key] for row in rows for key in ("low", "high")))
    ticks = sorted({row["x"] for row in rows})
    across: Spec = {"field": "x", "type": "nominal", "sort": list(styles), "axis": None}
    if x != "entrant":
        across = Axis(VARIABLES[x], ticks).channel("x", ticks if len(ticks) <= 6 else None)
    # Each panel has its own scale, so one that is logarithmic says so.
    heading = {} if is_first else {"title": None if up.kind == "linear" else "(log scale)"}
    at, key = {"x": across, "y": up.channel("y") | heading}, keyed(styles, {"field": "name"})
    own = {"color": key["color"]}
    layers = [
        layer(
            rows,
            "rule",
            {"opacity": 0.6},
            x=across,
            y=up.channel("low") | heading,
            y2={"field": "high"},
            **own,
        ),
        layer(rows * (x != "entrant"), "line", {"strokeWidth": 1.5}, **at, **own),
        layer(rows, "point", {"filled": True, "size": 50}, **at, **key),
    ]
    name = {"text": cells[0]["panel"], "anchor": "middle", "fontSize": 12, "limit": WIDTH + 40}
    return {"title": name, "width": WIDTH, "height": HEIGHT, "layer": layers}
