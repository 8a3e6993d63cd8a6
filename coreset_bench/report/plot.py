"""One answer on its points, as a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Indices, Points, Space
from coreset_bench.report.figures.figure import FIGURE_FORMATS, Figure
from coreset_bench.report.figures.look import COLOURS
from coreset_bench.report.figures.scene import Scene, thinning_note
from coreset_bench.report.figures.served import Served, served_chart
from coreset_bench.results import Preview, make_preview
from coreset_bench.wording import count_text, number_text, printable


def check_plot_path(path: str | Path) -> None:
    """Refuse a file that cannot be drawn, before the work that it would show."""
    if Path(path).suffix.lower()[1:] not in FIGURE_FORMATS:
        raise InputError(f"cannot draw {path}: a plot's name must end in .svg, .pdf or .png")


def plot_solution(
    path: str | Path,
    points: Points,
    centers: Points,
    space: Space,
    *,
    radius: float | None = None,
    scales: Floats | None = None,
    witness: Indices | None = None,
    served: Served | None = None,
    columns: Sequence[str] = (),
    title: str = "",
) -> None:
    """Draw the first two coordinates, with balls of `radius` to scale. `witness` holds rows."""
    check_plot_path(path)
    n, d = points.shape
    if space.family and (space.drawing, d) != ("line", 2):
        raise InputError(f"the centres of {space.name} can be drawn only as lines in 2 dimensions")
    preview = make_preview(points, scales, columns) if d > 1 else _line(points, scales, columns)
    drawn = centers if space.family else _planar(centers)
    scene = Scene(preview, n, space.drawing, drawn, radius)
    marked = None if witness is None else _planar(points[witness])
    unit = space.unit_text
    facts = [
        count_text(n, "point"),
        "" if radius is None else f"radius {number_text(radius)}{unit}",
        f"the first 2 of {d} coordinates" * (d > 2),
        scene.view.note,
    ]
    notes = served and served.key(n), scene.scale_note(radius), thinning_note(centers, marked)
    figure = Figure(
        printable(title or space.name),
        "; ".join(filter(None, facts)),
        "",
        served_chart(scene, drawn, radius, served, marked)
        if served
        else scene.answer(drawn, radius, COLOURS[0], witness=marked),
        key=" ".join(filter(None, notes)),
        datasets=scene.datasets,
    )
    figure.save(Path(path))


def _line(points: Points, scales: Floats | None, columns: Sequence[str]) -> Preview:
    """Points on a line, laid along y = 0."""
    doubled = make_preview(np.broadcast_to(points, (len(points), 2)), scales, columns)
    return replace(
        doubled,
        columns=(doubled.columns[0], ""),
        counts=doubled.counts.sum(axis=1, keepdims=True),
        extent=(*doubled.extent[:2], 0.0, 0.0),
        sample=doubled.sample * [1, 0],
    )


def _planar(points: Points) -> Points:
    return np.pad(points[:, :2], ((0, 0), (0, int(points.shape[1] == 1))))
