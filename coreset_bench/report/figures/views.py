"""Where points and balls land on the paper: on a plane at one scale, or on a globe."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from coreset_bench.kernels import CUBIC, EUCLIDEAN
from coreset_bench.kernels.arcs import ARCS, EARTH_RADIUS_KM, from_vectors, to_vectors
from coreset_bench.model import Floats, Points
from coreset_bench.model.space import Drawing
from coreset_bench.report.figures.axis import quantitative
from coreset_bench.report.figures.figure import Spec, layer
from coreset_bench.wording import printable

WIDTH = 510
EQUATOR_SCALE = 2 / 3**0.5 / 1.340264  # Of the Equal Earth projection, by its first constant.


class View(ABC):
    position: Spec
    """The channels that place a datum's `x` and `y`, its first two coordinates."""
    resolution: float
    """A length in the data's units that is well below a pixel."""
    note = ""
    """What a reader needs in place of axes."""

    def scale_bar(self) -> list[Spec]:
        """In the lower left corner."""
        unit, height, text = self._scale()
        length = _round_step(WIDTH / 12 * unit)
        ends = {"x": {"value": 10}, "y": {"value": height - 10}}
        label = {"text": f"{length:,g}{text}", "align": "left", "dy": -8, "fontSize": 10}
        return [
            layer([{}], "rule", {"strokeWidth": 2}, **ends, x2={"value": 10 + length / unit}),
            layer([{}], "text", label, **ends),
        ]

    @abstractmethod
    def _scale(self) -> tuple[float, float, str]:
        """The length of a pixel, the picture's height, and what follows a length."""

    def table(self, points: Points, **columns: Any) -> list[Spec]:
        """Points as one datum of short columns, for `marks` to unfold."""
        digits = math.ceil(-math.log10(self.resolution))
        x, y = np.round(np.asarray(points, np.float64), digits).T.tolist()
        return [{"x": x, "y": y, **{key: np.asarray(v).tolist() for key, v in columns.items()}}]

    def marks(self, data: Spec, look: Spec, *columns: str, **encoding: Any) -> Spec:
        mark = {"type": "point", "clip": "values" in data, **look}  # Named data is all in view.
        unfolded = {"data": data, "transform": [{"flatten": ["x", "y", *columns]}]}
        return {**unfolded, "mark": mark, "encoding": {**self.position, **encoding}}

    @abstractmethod
    def balls(self, centers: Points, radius: float, look: Spec) -> Spec:
        """A layer of the space's balls, to scale."""

    @abstractmethod
    def density(self, data: Spec, cell: Floats, fill: Spec) -> Spec:
        """A layer of grid cells, given by their middles and a `shade`."""

    @abstractmethod
    def distances(self, points: Points, centers: Points) -> Floats:
        """From each point to its nearest centre."""

    @abstractmethod
    def frame(self, layers: list[Spec]) -> Spec: ...


class Plane(View):
    def __init__(self, corners: Floats, drawing: Drawing | None, columns: tuple[str, ...]) -> None:
        low, high = corners.min(axis=0), corners.max(axis=0)
        middle, sides = (low + high) / 2, (high - low) * 1.08
        self.squares = drawing == "square"
        self.unit = max(sides.max(), 1e-9 * np.abs(middle).max()) / WIDTH or 1 / WIDTH
        self.pixels = np.maximum(np.ceil(sides / self.unit - 1e-9), [WIDTH * 0.6, WIDTH * 0.3])
        self.resolution = self.unit / 4
        half = self.pixels * self.unit / 2
        self.low, self.high = middle - half, middle + half
        self.position, axis = {}, {"grid": False, "tickCount": 6, "labelFlush": False}
        for i, name in enumerate("xy"):
            scale = {"domain": [self.low[i], self.high[i]], "nice": False, "zero": False}
            self.position[name] = quantitative(name, printable(columns[i]), scale, axis)

    def balls(self, centers: Points, radius: float, look: Spec) -> Spec:
        # A symbol's size is the area of its bounding square, in pixels.
        symbol = "square" if self.squares else "circle"
        size = (2 * min(radius / self.unit, 1e5)) ** 2
        return self.marks({"values": self.table(centers)}, {**look, "shape": symbol, "size": size})

    def lines(self, planes: Points, look: Spec) -> Spec:
        """Each is given by its normal and then its offset."""
        middle, reach = (self.low + self.high) / 2, 2 * WIDTH * self.unit
        rows = []
        for plane in planes:
            normal, offset = np.split(plane / np.hypot(*plane[:2]), [2])
            foot = middle + (offset - middle @ normal) * normal
            along = reach * normal[::-1] * [1, -1]
            rows.append(dict(zip("xyuv", [*foot - along, *foot + along], strict=True)))
        ends = {"x2": {"field": "u"}, "y2": {"field": "v"}}
        return layer(rows, "rule", {"clip": True, **look}, **self.position, **ends)

    def density(self, data: Spec, cell: Floats, fill: Spec) -> Spec:
        width, height = np.maximum(cell / self.unit, 2)
        # At size 1, a unit is half a pixel.
        box = f"M{-width},{-height}H{width}V{height}H{-width}Z"
        return self.marks(data, {"filled": True, "shape": box, "size": 1.1}, "shade", fill=fill)

    def distances(self, points: Points, centers: Points) -> Floats:
        kernel = CUBIC if self.squares else EUCLIDEAN
        return np.asarray(kernel.nearest(points, np.asarray(centers, np.float64))[0], np.float64)

    def _scale(self) -> tuple[float, float, str]:
        return self.unit, self.pixels[1], ""

    def frame(self, layers: list[Spec]) -> Spec:
        return {"width": self.pixels[0], "height": self.pixels[1], "layer": layers}


class Globe(View):
    """Points are (latitude, longitude). A region is seen from above, and more on a world map."""

    def __init__(self, places: Points, radius: float) -> None:
        self.position = {"latitude": {"field": "x"}, "longitude": {"field": "y"}}
        vectors = to_vectors(places)
        middle = from_vectors((vectors.min(axis=0) + vectors.max(axis=0))[None])
        reach = float(self.distances(places, middle).max() + radius / 2) / EARTH_RADIUS_KM
        reach = max(1.1 * reach, 1e-6)
        self.projection: Spec
        if reach > 1:
            self.height, scale = WIDTH // 2, WIDTH / 5.45
            self.projection = {"type": "equalEarth"}
            self.graticule: Spec = {"step": [30, 30]}
            self.note = "grid lines 30° apart"
        else:
            latitude, longitude = middle[0].tolist()
            self.height, scale = WIDTH, WIDTH / 2 / reach
            self.projection = {"type": "azimuthalEquidistant", "rotate": [-longitude, -latitude]}
            tall = 2 * math.degrees(reach)
            north, south = min(latitude + tall, 90), max(latitude - tall, -90)
            wide = min(180, tall / math.cos(math.radians(max(north, -south))))
            steps = [_round_step(wide / 5), _round_step(tall / 5)]
            extent = [[longitude - wide, south], [longitude + wide, north]]
            self.graticule = {"step": steps, "extent": extent}
            self.note = f"around {latitude:.2f}°, {longitude:.2f}°; parallels {steps[1]:g}° apart"
        self.projection |= {"scale": scale, "translate": [WIDTH / 2, self.height / 2]}
        self.resolution = math.degrees(1 / scale) / 4

    def balls(self, centers: Points, radius: float, look: Spec) -> Spec:
        angle = min(radius / EARTH_RADIUS_KM, math.pi - 1e-3)
        corners = 72 if len(centers) <= 100 else 16
        digits = math.ceil(-math.log10(min(self.resolution, math.degrees(angle) / 50 or 1)))
        rings = circles(centers, angle, corners)[..., ::-1].round(digits).tolist()
        shapes = [{"type": "Polygon", "coordinates": [[*ring, ring[0]]]} for ring in rings]
        return {
            "data": {"values": shapes if angle > 0 else []},
            "transform": [],  # For a round's filter.
            "mark": {"type": "geoshape", "clip": True, **look},
        }

    def density(self, data: Spec, cell: Floats, fill: Spec) -> Spec:
        side = max(2.0, float(cell.max()) / self.resolution / 4)
        return self.marks(
            data, {"filled": True, "shape": "circle", "size": side**2}, "shade", fill=fill
        )

    def distances(self, points: Points, centers: Points) -> Floats:
        return ARCS.gaps(to_vectors(points), to_vectors(centers), None)

    def _scale(self) -> tuple[float, float, str]:
        km = EARTH_RADIUS_KM / self.projection["scale"]
        if self.projection["type"] == "equalEarth":
            return km / EQUATOR_SCALE, self.height, " km on the equator"
        return km, self.height, " km"

    def frame(self, layers: list[Spec]) -> Spec:
        line = {"type": "geoshape", "filled": False, "stroke": "#e3e6ea", "clip": True}
        grid = [
            {"data": data, "mark": line}
            for data in ({"sphere": True}, {"graticule": self.graticule})
        ]
        size = {"width": WIDTH, "height": self.height}
        return {**size, "projection": self.projection, "layer": grid + layers}


def circles(centers: Points, angle: float, corners: int) -> Floats:
    """For each centre, places at `angle` from it, clockwise: that tells Vega which side is in."""
    middle = to_vectors(centers)[:, None]
    longitude = np.radians(centers[:, 1])
    east = np.stack([-np.sin(longitude), np.cos(longitude), 0 * longitude], axis=-1)[:, None]
    bearings = np.linspace(0, 2 * math.pi, corners, endpoint=False)[:, None]
    outward = np.cos(bearings) * np.cross(middle, east) + np.sin(bearings) * east
    rim = math.cos(angle) * middle + math.sin(angle) * outward
    return from_vectors(rim.reshape(-1, 3)).reshape(len(centers), corners, 2)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
