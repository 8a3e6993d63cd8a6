"""The points of a GeoJSON file, with their properties as columns."""

import json
import re
from pathlib import Path
from typing import Any

import polars as pl

from coreset_bench.data.columnar import ColumnarTable
from coreset_bench.data.layout import unique_names
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.passages import passages
from coreset_bench.data.table import NoRows, brief
from coreset_bench.errors import InputError


class GeojsonTable(ColumnarTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        document = _document(path, options)
        features = [document] if document["type"] == "Feature" else document.get("features")
        if not isinstance(features, list) or not features:
            raise NoRows("there are no features")
        places = [_position(feature, number) for number, feature in enumerate(features, 1)]
        # Before RFC 7946, a file could name a projection.
        in_degrees = re.search(r"^null$|CRS84|\b4326\b", json.dumps(document.get("crs")))
        axes = ["longitude", "latitude"] if in_degrees else ["x", "y"]
        columns = [(name, [place[at] for place in places]) for at, name in enumerate(axes)]
        if any(len(place) > 2 for place in places):
            columns.append(("altitude", [[*place, None][2] for place in places]))
        if any("id" in feature for feature in features):
            columns.append(("id", [feature.get("id") for feature in features]))
        properties = [feature.get("properties") or {} for feature in features]
        for key in dict.fromkeys(key for some in properties for key in some):
            columns.append((key, [some.get(key) for some in properties]))
        names = unique_names([name for name, _ in columns])
        try:
            series = [_column(name, cells) for name, (_, cells) in zip(names, columns, strict=True)]
        except UnicodeError:
            raise InputError("a property holds half of a Unicode character") from None
        super().__init__(pl.DataFrame(series).lazy(), options, "GeoJSON")
        self.coordinates = [0, 1]


def _document(path: Path, options: ReadOptions) -> dict[str, Any]:
    try:
        document = json.loads(b"".join(passages(path, options)))
    except InputError:
        raise
    except UnicodeError:
        example = options.spell("encoding", "cp1252")
        raise InputError(f"this is not UTF-8 text; name its encoding, as in {example}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not JSON: {error}") from None
    if isinstance(document, dict) and document.get("type") in ("Feature", "FeatureCollection"):
        return document
    raise InputError(
        "JSON that is no GeoJSON FeatureCollection is not read; save it as CSV, or as .jsonl "
        "with an object on each line"
    )


def _position(feature: Any, number: int) -> list[Any]:
    match feature:
        case {"properties": properties} if not isinstance(properties or {}, dict):
            cause = "has properties that are no object"
        case {"geometry": {"type": "Point", "coordinates": [x, y, *more]}}:
            if {type(x), type(y)} <= {int, float}:
                return [x, y, *more]
            cause = f"is at {brief(json.dumps([x, y]))}, which is not two numbers"
        case {"geometry": {"type": str(kind)}} if kind != "Point":
            cause = f"is a {brief(kind)}, and only points are read; save its centroid or vertices"
        case _:
            cause = "has no position; give it one, or delete it"
    raise InputError(f"feature {number} {cause}")


def _column(name: str, values: list[Any]) -> pl.Series:
    """Of one type, or else as text."""
    types = {type(value) for value in values if value is not None}
    exact = all(abs(value) < 2**63 for value in values if type(value) is int)
    if types == {bool} or (types == {int} and exact):
        return pl.Series(name, values)
    if types and types <= {int, float} and exact:
        return pl.Series(name, values, pl.Float64)
    texts = [
        v if v is None or isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values
    ]
    return pl.Series(name, texts, pl.String)
