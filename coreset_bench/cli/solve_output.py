"""What `solve` prints, in words for someone who has never heard of k-center."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap

import numpy as np

from coreset_bench import defaults
from coreset_bench.api import Solution
from coreset_bench.cli.file_request import Request
from coreset_bench.cli.render import WIDTH, table
from coreset_bench.model import Floats, PointSet, chunks
from coreset_bench.optimum import is_proved
from coreset_bench.wording import count_text, floor_text, number_text, percent_text, printable

MAX_CENTERS, MAX_FIXED = 200, 20
MAX_COORDINATES = 5
BAR = 30
LOOSE = 1.2
ENDINGS = {
    None: f"--algorithm {defaults.SOLVER} searches for better centres and a proof.",
    "stalled": "A longer --time-limit may narrow that.",
    "limit": "The centres were still improving; a longer --time-limit may find better ones.",
    "floor": "The first answer took the whole time limit, and no time was left to improve on it.",
    "interrupted": "The search was interrupted; this is the best so far.",
}


@dataclass(frozen=True)
class Words:
    request: Request
    data: PointSet
    n_fixed: int
    has_sites: bool

    def solution(
        self, solution: Solution, k: int | None, radius: float | None, sites: dict[str, list[str]]
    ) -> Iterator[str]:
        yield from self._centers(solution, sites)
        yield ""
        cost = f"Cost: {self._cost(solution.cost)}, {self._meaning()}.{self._mean_text(solution)}"
        sentences = [cost, self._left(solution)]
        if k is not None:
            sentences.append(self._bound(solution, k))
        elif radius is not None:
            sentences.append(self._fewest(solution, radius))
        for sentence in (*sentences, self._hint(solution)):
            yield from wrap(sentence, WIDTH)

    def curve(self, ks: Sequence[int | None], solutions: Sequence[Solution]) -> Iterator[str]:
        top = max(solution.cost for solution in solutions) or 1.0
        columns = {
            "k": [str(k) for k in ks[: len(solutions)]],
            "cost": [self._cost(solution.cost) for solution in solutions],
            "lower bound": [self._floor(solution.lower_bound) for solution in solutions],
            "above the best by": list(map(self._gap, ks, solutions)),
            "": ["#" * round(BAR * each.cost / top) for each in solutions],
        }
        unimproved = [
            str(k) for k, each in zip(ks, solutions, strict=False) if each.ending == "floor"
        ]
        yield from table(list(columns.items()))
        yield ""
        yield from wrap(
            f"The cost is {self._meaning()}. "
            f"No k {self._new}centres cost less than the lower bound."
            f"{' The search was interrupted.' if solutions[-1].interrupted else ''}"
            + (f" At k = {', '.join(unimproved)}: {ENDINGS['floor']}" if unimproved else ""),
            WIDTH,
        )

    def certificate(self, path: Path, claim: float, reported: float) -> str:
        text = f"Wrote {printable(str(path))}, a certificate for `coreset-bench verify` to check."
        if not is_proved(claim, reported):
            held = f"a lower bound of {self._floor(claim)}" if claim else "the cost alone"
            text += (
                f" It proves {held}: the solver's proof of {self._floor(reported)} is too large to "
                "keep, or rests on more than a check can confirm."
            )
        return "\n".join(wrap(text, WIDTH))

    def figures(self, solution: Solution) -> dict[str, float | None]:
        """A sum's mean over the weight that it counts; coverage's share, and the most possible."""
        objective, counted = self.request.objective, float(solution.loads.sum())
        if objective.within is None:
            return {"mean_cost": solution.cost / counted if objective.sums else None}
        total = counted + solution.cost
        shares = {"covered_share": counted / total, "share_bound": 1 - solution.lower_bound / total}
        return {"mean_cost": None, **shares}

    def _mean_text(self, solution: Solution) -> str:
        if (share := (figures := self.figures(solution)).get("covered_share")) is not None:
            # Each is rounded to its safe side.
            most = math.ceil((figures["share_bound"] or 0) * 1e4 - 1e-6) / 100
            text = f" So {math.floor(share * 1e4 + 1e-6) / 100:g}% is covered"
            is_open = solution.lower_bound and not is_proved(solution.lower_bound, solution.cost)
            return f"{text}, and at most {most:g}% can be." if is_open else f"{text}."
        if (mean := figures["mean_cost"]) is None:
            return ""
        copies = self.data.weights is not None and not self.request.space.scaled
        each = "for each unit of weight" if copies else "a row"
        return f" That is a mean of {self._cost(mean)} {each}."

    def _centers(self, solution: Solution, sites: dict[str, list[str]]) -> Iterator[str]:
        first_fixed = len(solution.centers) - self.n_fixed
        total = first_fixed + (self.n_fixed if self.n_fixed <= MAX_FIXED else 0)
        centers = solution.centers[: min(total, MAX_CENTERS)]
        count = len(centers)
        columns = [
            ("centre", [f"{'fixed ' * (at >= first_fixed)}{at}" for at in range(len(centers))]),
            *((name, cells[:count]) for name, cells in sites.items()),
        ]
        names = list(self.data.columns) or [f"[{at}]" for at in range(self.data.points.shape[1])]
        if family := self.request.space.family:
            numbered = [f"[{at}]" for at in range(centers.shape[1])]
            names = [*family.names(names)] if family.names else numbered
        names = [] if self.request.space.lookup else names
        if 0 < len(names) <= MAX_COORDINATES:
            axes = (_coordinates(axis, solution.radii) for axis in centers.T)
            columns += zip(names, axes, strict=True)
        columns += [
            ("load", [_number(load) for load in solution.loads[:count]]),
            ("radius", [_number(radius) + self._unit for radius in solution.radii[:count]]),
        ]
        yield from table(columns) if count else ()
        if total > MAX_CENTERS:
            yield f"--json gives the other {count_text(total - MAX_CENTERS, 'centre')}."
        if self.n_fixed > MAX_FIXED:
            load, radius = solution.loads[total:].sum(), solution.radii[total:].max()
            yield (
                f"The {self.n_fixed:,} fixed centres have a load of {_number(load)} in all, within "
                f"{_number(radius)}{self._unit}; --json lists them."
            )
        if len(names) > MAX_COORDINATES:
            yield f"--json gives the centres' {len(names):,} coordinates."

    def _meaning(self) -> str:
        space, settings = self.request.space, self.request.settings
        copies = self.data.weights is not None and not space.scaled
        objective, scaled = self.request.objective, "weighted " * space.scaled
        meaning = f"the largest {scaled}distance from a row to its centre"
        if objective.sums:
            powers = {None: f"{objective} losses of the ", 1.0: "", 2.0: "squared "}
            loss = powers.get(objective.power, f"powers {objective.power or 0:g} of the ")
            meaning = (
                f"the {'weighted ' * copies}sum of the {loss}{scaled}distances from the rows to "
                "their centres"
            )
        if objective.within is not None:
            what = "weight of the rows" if copies else "number of rows"
            meaning = f"the {what} with no centre within {_number(objective.within)}{self._unit}"
        if space.is_cubic:
            meaning += ", along any one axis"
        return meaning + (", outliers aside" if settings["gamma"] < 1 or settings["slack"] else "")

    def _left(self, solution: Solution) -> str:
        settings, weights = self.request.settings, self.data.weights
        weightless = 0 if weights is None else len(weights) - int(np.count_nonzero(weights))
        text = f"It ignores {count_text(weightless, 'row')} of weight 0. " if weightless else ""
        if settings["gamma"] < 1 or settings["slack"]:
            parts = (solution.assign(at.start, at.stop) for at in chunks(len(self.data.points)))
            count = sum(int(part.outliers.sum()) for part in parts)
            text += f"Outliers: {count_text(count, 'row')}."
        return text

    def _bound(self, solution: Solution, k: int) -> str:
        used, lower = len(solution.centers) - self.n_fixed, solution.lower_bound
        rivals = f"no choice of {count_text(k, self._new + 'centre')}{self._where}"
        if used > k or self.request.settings["slack"]:
            beyond = f"uses {used:,} centres, not {k:,}" if used > k else "has slack"
            proved = f"; {rivals} costs less than {self._floor(lower)}" if lower else ""
            return f"This answer {beyond}, so it can beat the optimum{proved}."
        if is_proved(lower, solution.cost):
            spare = f" It takes only {used:,}." if used < k else ""
            return f"This is optimal: {rivals} does better.{spare}"
        if lower == 0:
            return "It is not known how far from optimal this is: no lower bound was proved."
        return (
            f"This is at most {percent_text(solution.cost / lower - 1)} above the best possible: "
            f"{rivals} costs less than {self._floor(lower)}."
        )

    def _fewest(self, solution: Solution, radius: float) -> str:
        used = len(solution.centers) - self.n_fixed
        rows = "every row" if self.request.settings["gamma"] == 1 else "all but the outliers"
        if solution.cost > radius:
            return f"These centres do not yet cover {rows} within {_number(radius)}{self._unit}."
        text = (
            f"It takes {count_text(used, self._new + 'centre')}{self._where} to cover {rows} "
            f"within {_number(radius)}{self._unit}"
        )
        if solution.at_least == used:
            return f"{text}, and no fewer can."
        return f"{text}. Fewer may do, but no fewer than {solution.at_least:,}."

    def _hint(self, solution: Solution) -> str:
        settings, used = self.request.settings, len(solution.centers) - self.n_fixed
        settled = is_proved(solution.lower_bound, solution.cost) or solution.at_least == used
        hints = []
        if solution.interrupted or not (settled or settings["slack"]):
            hints.append(ENDINGS.get(solution.ending, ""))
            wide = 0 < LOOSE * solution.lower_bound < solution.cost
            if wide and solution.ending in ("stalled", "finished"):
                hints.append(
                    "The centres had stopped improving, so a gap this wide may be the proof's "
                    "weakness, not the answer's."
                )
        copies = self.data.weights is not None and not self.request.space.scaled
        if copies and not self.request.objective.sums and settings["gamma"] == 1:
            scaled = self.request.registry.scaled_space()
            hints.append(
                "The weights set the loads, but do not move the centres. To draw centres towards "
                "heavy rows, use an --objective that sums, "
                f"or --space {scaled} --base {self.request.space.name}."
            )
        return " ".join(hints).strip()

    def _gap(self, k: int | None, solution: Solution) -> str:
        if len(solution.centers) - self.n_fixed > (k or 0) or self.request.settings["slack"]:
            return "not comparable"
        if is_proved(solution.lower_bound, solution.cost):
            return "0 (optimal)"
        if solution.lower_bound == 0:
            return "unknown"
        return f"at most {percent_text(solution.cost / solution.lower_bound - 1)}"

    def _cost(self, cost: float) -> str:
        return _number(cost) + self._cost_unit

    def _floor(self, bound: float) -> str:
        return floor_text(bound) + self._cost_unit

    @property
    def _cost_unit(self) -> str:
        unit, power = self._unit, self.request.objective.power
        return {1.0: unit, 2.0: unit and f"{unit}²"}.get(power or 0, "")

    @property
    def _unit(self) -> str:
        return self.request.space.unit_text

    @property
    def _new(self) -> str:
        return "new " if self.n_fixed else ""

    @property
    def _where(self) -> str:
        if self.has_sites:
            return " among the sites"
        return " among the rows" if self.request.settings["centers"] == "points" else ""


def _number(value: float) -> str:
    return number_text(value, 6, padded=False)


def _coordinates(axis: Floats, radii: Floats) -> list[str]:
    """With digits enough to place a centre well within its radius, however far from the origin."""
    size, detail = float(np.abs(axis).max(initial=0)), float(radii.max())
    extra = math.log10(size) - math.log10(detail) if size > detail > 0 else 0 if detail else 8
    return [f"{value:.{min(15, 7 + int(extra))}g}" for value in axis]
