"""Refusals of tables that would be misread. Nothing here repairs or drops anything."""

import re
from collections.abc import Sequence

import numpy as np

from coreset_bench.data.options import ReadOptions
from coreset_bench.data.table import SourceTable, UnclearHeader, brief, title
from coreset_bench.errors import InputError
from coreset_bench.kernels.arrays import MAX_MAGNITUDE, check_values
from coreset_bench.model import Floats, Points
from coreset_bench.model.inputs import WEIGHT_RANGE, usable_weights

AXES = re.compile(r"[xyz]|lat(itude)?|lon(g|gitude)?|lng|easting|northing")
LABELS = re.compile(
    r"([fgou]|object|row|site|store|user)?id|idx|index|key|unnamed|row|no|nr|number"
    r"|(zip|post)?code|zip|label|class|target|cluster|category|type|group|weight|demand|population"
)
PLAIN_NAME = re.compile(r"(?!column )[^\W\d][\w .()/-]*")
INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__|")


def words(name: str) -> list[str]:
    """The words of "storeID", "store_id" or "Store ID"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_axis(name: str) -> bool:
    return any(AXES.fullmatch(word) for word in words(name))


def names_axes(names: Sequence[str]) -> bool:
    return sum(map(is_axis, names)) >= 2


def is_index(name: str) -> bool:
    """It is named as pandas and Dask name an index that they save."""
    return INDEX.fullmatch(name) is not None


def is_label(name: str) -> bool:
    """It is named as ids, labels and weights are."""
    if name == "level_0":  # From pandas' reset_index.
        return True
    numbered = name.rstrip()[-1:].isdigit() and not name.startswith("Unnamed: ")
    return not (numbered or is_axis(name)) and any(map(LABELS.fullmatch, words(name)[-1:]))


def refuse_labels(
    table: SourceTable, columns: Sequence[int], sample: Floats, options: ReadOptions, otherwise: str
) -> None:
    """Number columns that the user did not choose must all pass for coordinates."""
    names = [table.names[column] for column in columns]
    doubts = _doubts(names, sample)
    if not doubts:
        return
    at = min(doubts)
    rest = [index for index in range(len(columns)) if index not in doubts]
    likely = [columns[rest[index]] for index in _likely([names[i] for i in rest], sample[:, rest])]
    how = (
        f"with {options.spell('columns', ['A', 'B'])} or by position, from 1 to {len(table.names)}"
    )
    if likely:
        how = f"as in {spell_columns(table, likely, options)}"
    raise InputError(
        f"{title(names[at])} {doubts[at]}, so it may not be a coordinate; "
        f"name the coordinates, {how}{otherwise}"
    )


def _likely(names: Sequence[str], sample: Floats) -> list[int]:
    """The columns to propose, or none: a proposal gets copied, so a wrong one is a misread."""
    spatial = [at for at, name in enumerate(names) if is_axis(name) or "coord" in name.casefold()]
    if len(spatial) >= 2:
        return spatial if len(spatial) <= 3 else []
    # Ids, counts and time windows are whole.
    fractional = (abs(np.modf(sample)[0]) > 0).any(axis=0)
    return list(range(len(names))) if len(names) <= 2 or fractional.all() else []


def spell_columns(table: SourceTable, columns: Sequence[int], options: ReadOptions) -> str:
    """The option that chooses them: by name if that is short and safe, or else by position."""
    spec = [table.names[column] for column in columns]
    if len(spec) > 4 or not all(map(PLAIN_NAME.fullmatch, spec)):
        runs = np.split(np.add(columns, 1), np.flatnonzero(np.diff(columns) > 1) + 1)
        dash = ".." if any(name.isdigit() for name in table.names) else "-"
        spec = [f"{run[0]}{dash}{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return options.spell("columns", spec)


def _doubts(names: Sequence[str], sample: Floats) -> dict[int, str]:
    others = [at for at, name in enumerate(names) if not is_axis(name)]
    if names_axes(names):
        return dict.fromkeys(others, "stands beside columns that are named as axes")
    doubts = {
        at: "is named like an id, a label or a weight" for at in others if is_label(names[at])
    }
    sample = sample[np.isfinite(sample).all(axis=1)]
    if len(names) < 2 or len(sample) < 3:
        return doubts
    whole = (sample == sample.round()).all(axis=0)
    counting = whole & (sample[1:] == sample[:-1] + 1).all(axis=0)
    rising = whole & (sample[1:] > sample[:-1]).all(axis=0) & (len(sample) >= 10)
    distinct = (np.diff(np.sort(sample, axis=0), axis=0) != 0).sum(axis=0) + 1
    for at in others:
        is_last = at == len(names) - 1
        at_edge = is_last or (at == 0 and distinct[at] > 1)
        if (counting[at] and not counting.all()) or (rising[at] and not rising.all()):
            doubts.setdefault(at, "counts upwards like an id")
        elif at_edge and whole[at] and whole.sum() <= min(2, len(names) - 2):
            doubts.setdefault(at, "holds whole numbers beside fractions")
        elif at_edge and whole[at] and 4 * distinct[at] <= np.median(distinct):
            doubts.setdefault(at, "holds few different values, like a label")
    return doubts


def unclear_header(row: int, options: ReadOptions) -> InputError:
    return UnclearHeader(
        f"row {row} could be a header or a point; say which, with "
        f"{options.spell('header', True)} or {options.spell('header', False)}"
    )


def refuse_counts(row: int, first: Sequence[str], rows: int, options: ReadOptions) -> None:
    """Some formats open with the number of rows and of columns."""
    if rows > 1 and [cell.strip() for cell in first] in ([str(rows), "2"], [str(rows)]):
        raise InputError(
            f"row {row}, {brief(' '.join(first))}, looks like the size of the table below it; "
            f"skip it with {options.spell('skip_rows', row)}, "
            f"or keep it as a point with {options.spell('header', False)}"
        )


def first_unusable(points: Points, weights: Floats | None) -> tuple[int, int] | None:
    """The row and column of the first value that no problem takes. Weights are the last column."""
    try:
        check_values(points)
    except InputError:
        row, column = np.argwhere(~(np.abs(points) <= np.float64(MAX_MAGNITUDE)))[0]
        return int(row), int(column)
    if weights is not None and not (usable := usable_weights(weights)).all():
        return int(usable.argmin()), points.shape[1]
    return None


def unusable(row: int, name: str, cell: object, is_weight: bool, hint: str = "") -> InputError:
    """The refusal of a cell. Rows count from 1, as an editor or a spreadsheet shows them."""
    found = "is empty" if cell is None or not str(cell).strip() else f"holds {brief(cell)}"
    wanted = (
        f"a weight must be a plain number: {WEIGHT_RANGE}"
        if is_weight
        else f"a coordinate must be a plain number, of size up to {MAX_MAGNITUDE:g}"
    )
    return InputError(f"row {row}, {title(name)} {found}; {hint or wanted}")


def late_numbers(row: int, name: str, options: ReadOptions) -> InputError:
    return InputError(
        f"{title(name)} starts without numbers, but row {row} has one; "
        f"name the coordinates with {options.spell('columns', ['A', 'B'])}"
    )
