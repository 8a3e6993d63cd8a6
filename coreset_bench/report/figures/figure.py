"""A figure, its layers, and the files that it becomes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from coreset_bench.data.writing import save
from coreset_bench.report.figures.look import CONFIG, Style

Spec: TypeAlias = dict[str, Any]

FIGURE_FORMATS = ("svg", "pdf", "png")
TOOLTIP = {"tooltip": {"expr": "datum.tip"}}
_SPELLED = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "ε": "eps", ".": "_"})


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    subtitle: str
    """What the figure is about. With the title, it identifies the figure."""
    caption: str
    chart: Spec
    key: str = ""
    """A line under the subtitle, which says what the marks outside the legend mean."""
    choice: str = ""
    """The entry of its section's menu that shows it; it is always shown if there is none."""
    datasets: Spec = field(default_factory=dict)
    """Named data, which the page stores once for all the figures of a problem."""
    is_titled: bool = True
    """Otherwise the title only names its file."""

    @property
    def name(self) -> str:
        """Safe in a file's name and in LaTeX's \\includegraphics."""
        text = f"{self.subtitle[:100]} {self.title[:100]}".translate(_SPELLED).lower()
        return "-".join(re.findall(r"[a-z0-9_]+", text))

    @property
    def spec(self) -> Spec:
        if not self.is_titled:
            return self.chart
        lines = [line for line in (self.subtitle, self.key) if line]
        return {**self.chart, "title": {"text": self.title, "subtitle": lines}}

    def save(self, *paths: Path, dpi: int = 200) -> None:
        """In the format that each name ends in."""
        import vl_convert

        spec = {**self.spec, "datasets": self.datasets, "config": CONFIG}
        svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
        converters: dict[str, Callable[[str], bytes]] = {
            ".svg": str.encode,
            ".pdf": vl_convert.svg_to_pdf,
            ".png": partial(vl_convert.svg_to_png, ppi=dpi),
        }
        for path in paths:
            save(path, converters[path.suffix.lower()](svg))


def layer(rows: list[Spec], mark: str, look: Spec, **encoding: Any) -> Spec:
    return {"data": {"values": rows}, "mark": {"type": mark, **look}, "encoding": encoding}


def tooltips(cells: dict[str, str]) -> Spec:
    """A row's field for marks that have TOOLTIP. It lists only what that row has."""
    return {"tip": {name: text for name, text in cells.items() if text}}


def keyed(styles: dict[str, Style], source: Spec) -> Spec:
    """Colour and shape channels that share one legend. `source` names a field or a datum."""
    return {
        channel: {
            **source,
            "type": "nominal",
            "scale": {"domain": list(styles), "range": [style[i] for style in styles.values()]},
            "title": None,
        }
        for i, channel in enumerate(("color", "shape"))
    }
