"""The colours, shapes and fonts that all figures share."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any, NamedTuple

INK, GREY, ALARM = "#1f2328", "#6b7280", "#cc3311"

# Paul Tol's "muted" scheme, made for colour-blind readers. Nine colours against eight shapes
# keep 72 algorithms apart.
COLOURS = (
    "#332288", "#CC6677", "#117733", "#88CCEE", "#882255", "#DDCC77", "#44AA99", "#AA4499",
    "#999933",
)  # fmt: skip
SHAPES = (
    "circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right",
    "triangle-left",
)  # fmt: skip

CONFIG: dict[str, Any] = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "aria": False,
    "view": {"stroke": "#d0d7de"},
    "title": {"anchor": "start", "fontSize": 14, "subtitleFontSize": 11, "subtitleColor": GREY},
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "gridColor": "#eef0f2",
    },
    "legend": {
        "orient": "bottom",
        "columns": 4,
        "labelFontSize": 11,
        "labelLimit": 320,
        "symbolOpacity": 1,
    },
    "point": {"opacity": 1},
}


class Style(NamedTuple):
    colour: str
    shape: str


def styles_for(algorithms: Iterable[str]) -> dict[str, Style]:
    return dict(zip(algorithms, map(Style, cycle(COLOURS), cycle(SHAPES)), strict=False))
