"""Pictures of points with centres, balls and rounds on them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from coreset_bench.model import Floats, Points, Round
from coreset_bench.model.space import Drawing
from coreset_bench.report.figures.figure import Spec, keyed
from coreset_bench.report.figures.look import INK, Style
from coreset_bench.report.figures.views import Globe, Plane, View
from coreset_bench.results import Preview
from coreset_bench.wording import count_text, number_text

MAX_MARKS = 3000
MAX_ROUNDS = 60
STILL_ROUNDS = 4
SHADES = [f"#{level:02x}{level + 3:02x}{level + 8:02x}" for level in range(208, 100, -13)]
POINT = Style("#8c959f", "circle")
WITNESS = Style("#d55e00", "diamond")
PLUS = "M-1,-.2H-.2V-1H.2V-.2H1V.2H.2V1H-.2V.2H-1Z"


class Scene:
    """One problem's points. The view takes in `centers` too, and some of their `radius`."""

    def __init__(
        self,
        preview: Preview,
        n: int,
        drawing: Drawing | None,
        centers: Points,
        radius: float | None,
    ) -> None:
        self.preview, self.drawing, self.sampled = preview, drawing, n > len(preview.sample)
        self.corners = np.reshape(preview.extent, (2, 2)).T
        self.cell = (self.corners[1] - self.corners[0]) / preview.counts.shape
        self.filled = np.argwhere(preview.counts)
        self.middles = self.corners[0] + (self.filled + 0.5) * self.cell
        self.heaviest = 1.0 if preview.scales is None else float(preview.scales.max())
        reach = (radius or 0.0) / self.heaviest
        self.view: View
        if drawing == "cap":
            places = [preview.sample, centers, *[self.middles] * self.sampled]
            self.view = Globe(np.vstack(places), reach)
        else:
            room = np.ptp(self.corners, axis=0).max() / 8
            around = self.corners[0] - room, self.corners[1] + room
            seen = [self.corners]
            if drawing != "line":
                seen += [centers, *(np.clip(centers + side, *around) for side in (-reach, reach))]
            self.view = Plane(np.vstack(seen), drawing, preview.columns)

    @cached_property
    def datasets(self) -> Spec:
        scales = self.preview.scales
        size = float(np.clip(6000 / len(self.preview.sample), 4, 22))
        sizes = size * (1 if scales is None else np.clip(scales / np.median(scales), 0.5, 6))
        sizes = np.broadcast_to(np.round(sizes), len(self.preview.sample))
        datasets = {"sample": self.view.table(self.preview.sample, size=sizes)}
        if self.sampled:
            logs = np.log(self.preview.counts[tuple(self.filled.T)])
            levels = (logs / max(logs.max(), 1) * (len(SHADES) - 1)).round().astype(int)
            datasets["density"] = self.view.table(self.middles, shade=np.take(SHADES, levels))
        return datasets

    def scale_note(self, radius: float | None) -> str:
        if self.preview.scales is None or not radius:
            return ""
        weight = number_text(self.heaviest)
        return (
            f"Balls are for the weight {weight}; a point of weight w is reached within radius / w."
        )

    def explanation(self, radius: float | None) -> list[str]:
        return [
            "Grey shows how dense the points are, on a log scale." * self.sampled,
            "This space's balls have no known shape." * bool(radius and self.drawing is None),
            f"Distances are in km; {self.view.note}." * (self.drawing == "cap"),
            self.scale_note(radius),
        ]

    def answer(
        self,
        centers: Points,
        radius: float | None,
        colour: str,
        witness: Points | None = None,
        summary: tuple[Points, Floats] | None = None,
    ) -> Spec:
        styles = {"points": POINT}
        if summary:
            styles["summary, by weight"] = Style(colour, "circle")
        if self.drawing != "line":
            styles["centres"] = Style(INK, PLUS)
        if witness is not None:
            styles["witness points"] = WITNESS
        layers = self.density({"field": "shade", "scale": None})
        if not self.sampled or self.preview.scales is not None:
            layers.append(self._sample(styles, {"datum": "points"}))
        layers += self.balls(centers, radius, colour)
        if summary:
            points, weights = summary
            sizes = np.clip(mark_size(points) * weights / weights.mean(), 2, 200).round()
            layers.append(self.marks(points, sizes, styles, "summary, by weight"))
        if isinstance(self.view, Plane) and self.drawing == "line":
            layers.append(self.view.lines(centers, {"color": colour, "strokeWidth": 2}))
        else:
            layers.append(self.marks(centers, mark_size(centers), styles, "centres"))
        if witness is not None:
            layers.append(self.marks(witness, 40, styles, "witness points"))
        return self.view.frame(layers)

    def rounds(self, rounds: Sequence[Round], colour: str, still: bool) -> Spec:
        """A slider through the rounds or, for paper, the first few side by side."""
        rounds = rounds[: STILL_ROUNDS if still else MAX_ROUNDS]
        removed_in = np.full(len(self.preview.sample), len(rounds) + 1)
        scales = 1.0 if self.preview.scales is None else self.preview.scales
        for number, step in reversed(list(enumerate(rounds, 1))):
            if len(step.centers):
                reach = self.view.distances(self.preview.sample, step.centers) * scales
                removed_in[reach <= step.radius * (1 + 1e-9)] = number
        if still:
            numbers = range(1, len(rounds) + 1)
            panels = [self._round(rounds, removed_in, colour, str(number)) for number in numbers]
            return {"concat": panels, "columns": 2}
        slider = {"input": "range", "min": 1, "max": len(rounds), "step": 1, "name": "Round "}
        return {
            "params": [{"name": "step", "value": 1, "bind": slider}],
            "vconcat": [self._round(rounds, removed_in, colour, "step")],
        }

    def _round(self, rounds: Sequence[Round], removed_in: Floats, colour: str, now: str) -> Spec:
        """`now` is a Vega expression for the round's number."""
        styles = {
            "removed earlier": Style("#b6bcc4", "circle"),
            "removed now": Style(colour, "circle"),
            "left": Style("#d55e00", "triangle-up"),
            "net": Style(INK, PLUS),
        }
        fate = self._sample(styles, {"field": "fate"})
        fate["transform"] += [
            {"window": [{"op": "row_number", "as": "row"}]},
            {"calculate": f"{removed_in.tolist()}[datum.row - 1]".replace(" ", ""), "as": "round"},
            {
                "calculate": f"datum.round < {now} ? 'removed earlier' : "
                f"datum.round == {now} ? 'removed now' : 'left'",
                "as": "fate",
            },
        ]
        layers = [*self.density({"value": "#e9ebee"}), fate]
        for number, step in enumerate(rounds, 1):
            # Of many points, the sample soon has none left; the next net shows where they are.
            left = [self.marks(later.net, 12, styles, "left") for later in rounds[number:][:1]]
            net = self.marks(step.net, 45, styles, "net")
            balls = self.balls(step.centers, step.radius, colour)
            for each in (*left * self.sampled, *balls, net):
                each["transform"].append({"filter": f"{now} == {number}"})
                layers += [each] * (now in ("step", str(number)))
        texts = [_round_text(number, step) for number, step in enumerate(rounds, 1)]
        title = {"text": {"expr": f"{texts}[{now} - 1]"}, "fontSize": 12, "fontWeight": "normal"}
        return {**self.view.frame(layers), "title": title}

    def density(self, fill: Spec) -> list[Spec]:
        return [self.view.density({"name": "density"}, self.cell, fill)] if self.sampled else []

    def _sample(self, styles: dict[str, Style], source: Spec) -> Spec:
        key = keyed(styles, source)
        return self.view.marks({"name": "sample"}, {"filled": True}, "size", size=SIZE, **key)

    def marks(
        self, points: Points, size: Floats | float, styles: dict[str, Style], name: str
    ) -> Spec:
        sizes = np.broadcast_to(size, len(points))
        data = {"values": self.view.table(_thinned(points), size=_thinned(sizes))}
        key = keyed(styles, {"datum": name})
        return self.view.marks(data, {"filled": True}, "size", size=SIZE, **key)

    def balls(self, centers: Points, radius: float | None, colour: str) -> list[Spec]:
        if not radius or not len(centers) or self.drawing in (None, "line"):
            return []
        look = {
            "fill": colour,
            "fillOpacity": min(0.1, 0.6 / len(centers)),
            "stroke": colour,
            "strokeWidth": 0.3 if len(centers) > 100 else 1.3,
        }
        return [self.view.balls(_thinned(centers), radius / self.heaviest, look)]


SIZE = {"field": "size", "type": "quantitative", "scale": None}


def thinning_note(*groups: Points | None) -> str:
    many = any(group is not None and len(group) > MAX_MARKS for group in groups)
    return f"At most {MAX_MARKS:,} marks of a kind are drawn, evenly picked." * many


def mark_size(points: Points) -> int:
    return min(max(2500 // len(points), 8), 110)


def _thinned(rows: Points) -> Points:
    return rows[:: len(rows) // (MAX_MARKS + 1) + 1]


def _round_text(number: int, step: Round) -> str:
    left = "" if step.remaining is None else f"; {step.remaining:,} left"
    return (
        f"Round {number}: a net of {len(step.net):,}, {count_text(len(step.centers), 'centre')}, "
        f"radius {number_text(step.radius)}{left}"
    )
