"""Each measure of a trial, declared once for the terminal and the report."""

from typing import Literal, NamedTuple


class Measure(NamedTuple):
    word: str
    title: str
    """Of a chart's axis."""
    digits: int = 3
    over_seeds: Literal["mean", "median"] = "mean"
    claimed: bool = True
    """An algorithm's Claims can limit it."""
    sign: Literal[1, -1, 0] = 1
    """Less is better, or more is, or neither."""


MEASURES = {  # by column
    "alpha": Measure("α", "α = cost / OPT", 4),
    "beta": Measure("β", "β = centres / k"),
    "rounds": Measure("rounds", "rounds"),
    "size": Measure("size", "points in the summary"),
    "error": Measure("error", "error, a lower estimate"),
    "rough_alpha": Measure("rough α", "α of the rough stage", 4, claimed=False),
    "rough_beta": Measure("rough β", "β of the rough stage", claimed=False),
    "seconds": Measure("time", "seconds", over_seeds="median", claimed=False),
}
CLAIMED = {column: measure.word for column, measure in MEASURES.items() if measure.claimed}
BELOW_ONE_NOTE = "α < 1 is no error: more than k centres, or slack to leave rows out, can beat OPT."
KEPT_EVERY_ROW = "kept every row"
