"""Results folders made up row by row, so that a test knows what a report should say."""

import json
from dataclasses import asdict

import numpy as np

from coreset_bench.results import Info, ProblemInfo, make_preview
from coreset_bench.results.kept import pack, pack_answer
from coreset_bench.results.store import Record
from coreset_bench.results.writing import publish, writing

PROBLEM = {
    "dataset": "sites",
    "dataset_params": {},
    "n": 100,
    "d": 2,
    "space": "linf",
    "space_params": {},
    "objective": "max",
    "objective_params": {},
    "k": 2,
    "gamma": 1.0,
    "slack": 0.0,
    "centers": "free",
}
TRIAL = {
    "algorithm": "a",
    "params": {},
    "seed": 0,
    "threads": 1,
    "status": "ok",
    "opt_lower": 1.0,
    "opt_upper": 1.0,
    "seconds": 0.01,
}


def seeds(costs, **fields):
    """One row for each seed's cost."""
    return [{"seed": seed, "cost": cost, **fields} for seed, cost in enumerate(costs)]


def make_run(folder, rows, *, name=None, data_hash="feed", points=None, optimum=None, planned=0):
    """Besides the table's columns, a row may have `claims`, `answer` and `traceback`."""
    ids, table = {}, []
    with writing(folder) as store:
        for index, given in enumerate(rows):
            row = {**PROBLEM, **TRIAL, "trial_id": f"t{index}", **given}
            for key in ("dataset_params", "space_params", "objective_params", "params"):
                row[key] = json.dumps(row[key])
            row.setdefault("written_params", row["params"])
            row["problem_id"] = ids.setdefault(tuple(map(row.get, PROBLEM)), f"p{len(ids)}")
            if row["status"] == "ok":
                row.setdefault("n_centers", row["k"])
                row["beta"] = row["n_centers"] / row["k"]
            if given.keys() & {"claims", "answer", "traceback"}:
                facts = {"claims": asdict(row["claims"])} if "claims" in row else {}
                arrays = pack_answer(row["answer"]) if "answer" in row else None
                record = Record(row["status"], None, facts, row.get("traceback"), arrays)
                store.put(row["trial_id"], "", record)
            table.append(row)
        if points is not None:
            preview = make_preview(np.asarray(points, float), None, ())
            store.put("preview", "", Record("ok", arrays=pack(asdict(preview))))
        for id in ids.values() if optimum else ():
            store.put(id, "", Record("ok", arrays=pack(asdict(optimum))))
    common = data_hash, "linf", False, None if points is None else "preview", "square", ""
    problems = {row["problem_id"]: ProblemInfo(*common, row["objective"] != "max") for row in table}
    versions = {"numpy": "2.0"}
    head = name or folder.name, "k: 2", planned or len(rows), versions, "abacus"
    info = Info(*head, [], problems, references=["gonzalez"], source=None)
    publish(folder, info, table)
    return folder
