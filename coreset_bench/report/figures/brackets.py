"""How a figure shows an α that is only an interval."""

from coreset_bench.report.figures.figure import Spec
from coreset_bench.wording import number_text

BAR = {"strokeWidth": 7, "opacity": 0.3, "clip": True}
BEST_KNOWN = "cost over the best known"
MAX_STRETCH = 1.25  # Longer bars leave by the top, so that they do not squeeze the marks.


def bar_ends(rows: list[Spec]) -> list[float]:
    """Those that the axis makes room for."""
    ends = [row["open"] for row in rows if row.get("open")]
    highest = max(row.get("top") or row["y"] for row in rows)
    return ends if max(ends, default=0) <= MAX_STRETCH * highest else []


def bracket_note(cells: list[Spec]) -> str:
    barred = [cell for cell in cells if cell["alpha_open"]]
    if not any(cell["wide"] for cell in cells):
        return "A pale bar spans the α that the bracket on OPT allows." * bool(barred)
    note = f"The bracket on OPT is wide, so α is drawn as the {BEST_KNOWN}, which is its least."
    if factors := [cell["alpha_max"] / cell["alpha_min"] for cell in barred if cell["alpha_min"]]:
        note += f" A pale bar rises to its most, up to {number_text(max(factors), 3)} times that."
    unbounded = any(cell["alpha_max"] is None for cell in cells)
    return note + " Where OPT has no lower bound, α may be any amount higher." * unbounded
