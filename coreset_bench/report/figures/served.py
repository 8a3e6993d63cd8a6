"""A picture of which centre serves which row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coreset_bench.model import Floats, Indices, Points
from coreset_bench.report.figures.figure import Spec
from coreset_bench.report.figures.look import COLOURS, INK, Style
from coreset_bench.report.figures.scene import PLUS, POINT, SIZE, WITNESS, Scene, mark_size
from coreset_bench.wording import printable

MAX_NAMES = 60
MAX_COLOURED_WITH_CARE = 500
LEAST_SIZE, MOST_SIZE = 2, 250  # In square pixels.


class Served(NamedTuple):
    labels: Indices
    """Of the preview's sample; -1 for an outlier."""
    weights: Floats | None
    """Of the same rows."""
    n_new: int
    """The centres after these existed already."""
    names: Sequence[str]
    """Of the first centres. One without a name is shown by its number."""

    def key(self, n: int) -> str:
        rows = "Rows" if n == len(self.labels) else f"{len(self.labels):,} of the rows"
        sized = ", and an area for their weight" * (self.weights is not None)
        return f"{rows} have their centre's colour{sized}."


def served_chart(
    scene: Scene, centers: Points, radius: float | None, served: Served, witness: Points | None
) -> Spec:
    view, groups = scene.view, np.split(centers, [served.n_new])
    kinds = {
        "new centres" if len(groups[1]) else "centres": (Style(INK, PLUS), groups[0]),
        "existing centres": (Style(INK, "square"), groups[1]),
        "outliers": (POINT, scene.preview.sample[served.labels < 0]),
        "witness points": (WITNESS, centers[:0] if witness is None else witness),
    }
    styles = {name: style for name, (style, points) in kinds.items() if len(points)}
    kept, sizes = served.labels >= 0, _sizes(served)
    fills = np.take(COLOURS, _colours(scene, centers)[served.labels[kept]])
    rows = {"values": view.table(scene.preview.sample[kept], size=sizes[kept], shade=fills)}
    shade = {"field": "shade", "scale": None}
    layers = [
        *scene.density({"value": "#e9ebee"}),
        *scene.balls(centers, radius, POINT.colour),
        view.marks(rows, {"filled": True, "opacity": 0.75}, "size", "shade", size=SIZE, fill=shade),
    ]
    for name in sorted(styles, key=lambda name: name != "outliers"):
        size = sizes[~kept] if name == "outliers" else mark_size(centers)
        layers.append(scene.marks(kinds[name][1], size, styles, name))
    if len(centers) <= MAX_NAMES:
        names = [*served.names, *[""] * (len(centers) - len(served.names))]
        texts = [printable(name) or str(at) for at, name in enumerate(names)]
        data = {"values": view.table(centers, name=texts)}
        for halo in ({"stroke": "white", "strokeWidth": 3, "strokeJoin": "round"}, {}):
            look = {"type": "text", "dy": -12, "fontSize": 11, "fill": INK, "clip": False, **halo}
            layers.append(view.marks(data, look, "name", text={"field": "name"}))
    return view.frame([*layers, *view.scale_bar()])


def _sizes(served: Served) -> Floats:
    usual = float(np.clip(9000 / len(served.labels), 5, 30))
    if served.weights is None or not served.weights.any():
        return np.full(len(served.labels), round(usual))
    unit = min(usual / served.weights.mean(), MOST_SIZE / served.weights.max())
    return np.asarray(np.maximum(unit * served.weights, LEAST_SIZE).round(1))


def _colours(scene: Scene, centers: Points) -> Indices:
    """Each centre takes the colour that is farthest from it so far, so that neighbours differ."""
    if len(centers) > MAX_COLOURED_WITH_CARE:
        return np.arange(len(centers)) % len(COLOURS)
    colours, gaps = np.zeros(len(centers), np.int64), np.full((len(COLOURS), len(centers)), np.inf)
    for at in range(len(centers)):
        colours[at] = colour = gaps[:, at].argmax()
        np.minimum(gaps[colour], scene.view.distances(centers, centers[[at]]), out=gaps[colour])
    return colours
