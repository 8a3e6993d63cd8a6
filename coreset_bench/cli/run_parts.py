"""One problem's tables in the terminal: nets and samples, centres, and coresets."""

import statistics
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from coreset_bench.cli.render import table
from coreset_bench.model.bracket import WIDE, alpha_range, is_proved
from coreset_bench.results import FAILED, StoredOptimum
from coreset_bench.results.measures import KEPT_EVERY_ROW, MEASURES
from coreset_bench.results.names import Names, Row
from coreset_bench.results.schema import STAT
from coreset_bench.score.measure import EXACT
from coreset_bench.wording import number_text, span_text

RANGES, CENTERS, CORESETS, NONE = "Nets and samples", "Centres", "Coresets", "No answer"


@dataclass(frozen=True)
class Parts:
    names: Names
    nets: Container[str]
    """The algorithms whose error is the share that they miss."""
    optimum_of: Callable[[str], StoredOptimum | None]

    def lines(self, variants: Sequence[list[Row]], slack: float) -> Iterator[str]:
        """A variant is the seeds of one algorithm. `slack` is that of the problem's heading."""
        parts: dict[str, list[dict[str, str]]] = {RANGES: [], CENTERS: [], CORESETS: [], NONE: []}
        for rows in variants:
            good = [row for row in rows if row["status"] == "ok"]
            failed = sum(row["status"] in FAILED for row in rows)
            part, figures = self._figures(good) if good else (NONE, {})
            own_slack = f"{rows[0]['slack']:g}" * (rows[0]["slack"] != slack)
            parts[part].append(
                {part: self.names.algorithm(rows[0]), "slack": own_slack}
                | figures
                | _metrics(good)
                | {"failed": f"{failed} of {len(rows)}" * bool(failed)}
                | {"": KEPT_EVERY_ROW * any((row["size"] or 0) >= row["n"] for row in good)}
            )
        for cells in filter(None, parts.values()):
            columns = [(name, [each[name] for each in cells]) for name in cells[0]]
            yield from (*table([each for each in columns if any(each[1])], names_first=True), "")

    def _figures(self, rows: list[Row]) -> tuple[str, dict[str, str]]:
        alpha = _alpha(rows, [row["cost"] for row in rows])
        quality = {"α": alpha, "cost": "" if alpha else _text(rows, "cost", "alpha")}
        seconds = statistics.median(row["seconds"] for row in rows)
        time = {"time": f"{seconds:,.2f} s" if seconds >= 1 else f"{1000 * seconds:,.2f} ms"}
        if rows[0]["size"] is None:
            return CENTERS, quality | self._of_centers(rows) | time
        size, error, kind = _text(rows, "size"), _text(rows, "error"), rows[0]["error_kind"]
        if kind == "range":
            is_net = rows[0]["algorithm"] in self.nets
            errors = {"share missed": error * is_net, "share off by": error * (not is_net)}
            return RANGES, {"size": size} | errors | quality | time
        least, most = rows[0]["alpha_min"], rows[0]["alpha"]
        is_narrow = bool(most) and not is_proved(least, most) and most <= WIDE * least
        rough = {
            "rough α": _alpha(rows, [row["rough_cost"] for row in rows], is_ceiling=is_narrow),
            "rough β": _text(rows, "rough_beta"),
        }
        errors = {"error": error * (kind != EXACT), "exact error": error * (kind == EXACT)}
        return CORESETS, rough | {"size": size, **errors} | quality | time

    def _of_centers(self, rows: list[Row]) -> dict[str, str]:
        claim = _mean([row["claimed_beta"] for row in rows])
        has_rounds, beside = rows[0]["rounds"] is not None, ""
        counts = [row["n_centers"] for row in rows]
        if max(counts) > rows[0]["k"] and (best := self.optimum_of(rows[0]["problem_id"])):
            costs, exact = zip(*map(best.reference_cost, counts), strict=True)
            beside = _alpha(rows, costs, is_ceiling=not all(exact))
        return {
            "β": _text(rows, "beta"),
            "claimed β": "" if claim is None or not has_rounds else f"≤ {number_text(claim, 3)}",
            "rounds": _text(rows, "rounds"),
            "farthest-first α": beside,
        }


def _metrics(rows: list[Row]) -> dict[str, str]:
    names = [name for name in rows[0]["more"] if not name.startswith(STAT)] if rows else []
    means = {name: _mean([row["more"][name] for row in rows]) for name in names}
    return {name: "" if mean is None else number_text(mean, 3) for name, mean in means.items()}


def _mean(values: Sequence[Any]) -> float | None:
    return None if None in values else float(statistics.mean(values))


def _text(rows: list[Row], column: str, like: str | None = None) -> str:
    if (value := _mean([row[column] for row in rows])) is None:
        return ""
    return number_text(value, 0 if value % 1 == 0 else MEASURES[like or column].digits)


def _alpha(rows: list[Row], costs: Sequence[float | None], is_ceiling: bool = False) -> str:
    """Of the mean of these costs, on the rows' bracket."""
    row, cost = rows[0], _mean(costs)
    if cost is None or row["alpha_min"] is None:
        return ""
    least, most = alpha_range(cost, row["opt_lower"], row["opt_upper"])
    return span_text(None if is_ceiling else least, None if row["alpha"] is None else most)
