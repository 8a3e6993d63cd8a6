"""An axis fitted to its values."""

import math
from collections.abc import Iterable

from coreset_bench.report.figures.figure import Spec


def drawable(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def quantitative(field: str, title: str, scale: Spec, axis: Spec) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, "scale": scale, "axis": axis}


class Axis:
    """Linear over a narrow range and logarithmic over a wide one, with a place for 0."""

    def __init__(self, title: str, values: Iterable[float | None]) -> None:
        known = [value for value in values if value is not None and drawable(value)]
        low, high = min(known), max(known)
        least = min((value for value in known if value > 0), default=1.0)
        self.title = title
        self.kind = "linear" if high <= 4 * least or low < 0 else "log" if low > 0 else "symlog"
        self.unit = 10.0 ** math.floor(math.log10(least))
        start, end = self._warp(low), self._warp(high)
        room = 0.08 * max(end - start, (0.25 * abs(end) or 1) if self.kind == "linear" else 0)
        self._start, self._end = start - room, end + room

    def _warp(self, value: float) -> float:
        if self.kind == "linear":
            return value
        return math.log(value) if self.kind == "log" else math.log1p(value / self.unit)

    def _unwarp(self, place: float) -> float:
        if self.kind == "linear":
            return place
        if self.kind == "log":
            return math.exp(place)
        return math.copysign(math.expm1(abs(place)) * self.unit, place)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (self._warp(value) - self._start) / (self._end - self._start)

    def channel(self, field: str, ticks: list[float] | None = None) -> Spec:
        low, high = self._unwarp(self._start), self._unwarp(self._end)
        scale: Spec = {"type": self.kind, "domain": [low, high], "nice": False}
        axis: Spec = {"tickCount": 5, "labelOverlap": True}
        if self.kind == "linear":
            scale["zero"] = False
        else:
            axis |= {"values": self._ticks(low, high), "tickCount": 20}
        if self.kind == "symlog":
            scale["constant"] = self.unit
        if ticks:
            axis["values"] = ticks
        # Vega would blank some of a log axis's labels.
        axis["labelExpr"] = "format(datum.value, ',.9~g')"
        title = self.title if self.kind == "linear" else f"{self.title} (log scale)"
        return quantitative(field, title, scale, axis)

    def _ticks(self, low: float, high: float) -> list[float]:
        powers = range(round(math.log10(self.unit)) - (low > 0), math.ceil(math.log10(high)) + 1)
        for factors in ((1, 2, 5), (1,)):
            ticks = [float(f"{factor}e{power}") for power in powers for factor in factors]
            ticks = [tick for tick in (0.0, *ticks) if low <= tick <= high]
            if len(ticks) <= 8:
                break
        return ticks[:: math.ceil(len(ticks) / 8)]
