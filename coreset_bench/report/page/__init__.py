"""The report as one HTML file that needs nothing else."""

import base64
import gzip
import html
import json
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from string import Template

import polars as pl

from coreset_bench.data.writing import save
from coreset_bench.errors import InputError
from coreset_bench.report import trust
from coreset_bench.report.averages import FAILED, OK, SKIPPED
from coreset_bench.report.contents import FIGURE_SECTIONS, Contents
from coreset_bench.report.figures.figure import Figure, Spec
from coreset_bench.report.figures.look import CONFIG
from coreset_bench.report.study import Study
from coreset_bench.report.table import Section, Table
from coreset_bench.report.table_formats import PAGE_ROWS, csv_lines, latex_lines
from coreset_bench.results.schema import REPORT_FILE
from coreset_bench.wording import count_text

MAX_BYTES = 4_900_000
MAX_TABLE_BYTES = 3_200_000
MAX_ROWS = (20_000, 10_000, 2_000)  # Of each table: the first of these that fits.
MAX_TAKEN_ROWS = 2_000  # Of a table that can be copied or downloaded.
MAX_DRAWN = 100  # Problems with figures.
SCRIPTS = "state.js", "tables.js", "figures.js", "page.js"  # One module, in this order.
NOTHING = {
    "choice": "No trial of this problem has a result to draw.",
    "paper": "",
    "theory": "To see measures beside claims as n, k or ε varies, give one of them several values.",
    "picture": "There is nothing to draw: pictures need data in two dimensions and an optimum.",
}
NO_ROOM = (
    "The page has no room for this problem's figures. To draw them, narrow the report: "
    "coreset-bench report DIR --dataset NAME --space NAME -k K --out FILE"
)


def write_page(study: Study, out: str | Path | None) -> Path:
    """By default, one run's page goes in its folder, and a comparison in the working folder."""
    alone = len(study.runs) == 1
    path = Path(out or (study.runs[0].folder / REPORT_FILE if alone else "comparison.html"))
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"cannot write the page as {path}: its name must end in .html")
    save(path, _page(study).encode())
    return path


def _page(study: Study) -> str:
    contents, vega = Contents(study), _part("vega.js")  # The build makes it.
    overall, tables = _overall(contents), contents.tables()
    for rows in MAX_ROWS:
        report = _pack({**overall, "tables": [_table(table, rows) for table in tables]})
        if len(report) <= MAX_TABLE_BYTES:
            break
    licences = _part("vega-licenses.txt")
    room = MAX_BYTES - len((vega + licences).encode()) - len(report)
    paper = _pack(_figures(contents.paper_figures(), "paper"))
    paper, room = (paper, room - len(paper)) if len(paper) < room / 4 else ("", room)
    drawn = study.problems.head(MAX_DRAWN).to_dicts()
    figures: dict[str, dict[int, str]] = {section: {} for section in FIGURE_SECTIONS}
    for section in FIGURE_SECTIONS:
        for problem in drawn:
            pack = _pack(_figures(list(contents.figures(section, problem, still=False)), section))
            if len(pack) > room:
                break
            figures[section][problem["problem"]] = pack
            room -= len(pack)
    return Template(_part("page.html")).substitute(
        title=html.escape(" and ".join(study.names)),
        style=_part("page.css"),
        script="\n".join(map(_part, SCRIPTS)),
        vega=vega,
        licences=licences,
        packs=json.dumps({"report": report, "figures": figures, "paper": paper}),
    )


def _pack(value: object) -> str:
    """Small, and in letters that cannot end a script, whatever text it holds."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()


def _part(name: str) -> str:
    return (files(__name__) / name).read_text("utf-8")


def _overall(contents: Contents) -> Spec:
    study = contents.study
    problems = study.problems.select(
        "label",
        id="problem",
        dataset="dataset_label",
        space="space_label",
        setting="setting",
        k=pl.col("k").cast(str),
    )
    # The page opens on a broken claim if there is one, and else on something with claims.
    claiming = pl.concat([contents.broken, contents.claims]).join(
        study.cells, on="cell", maintain_order="left"
    )
    opening = pl.concat(
        frame.select("problem", "algorithm").head(1)
        for frame in (claiming, study.cells, study.trials)
    )
    labels = study.trials.select("algorithm", "config", "family").unique(maintain_order=True)
    return {
        "summary": _summary(study),
        "alerts": _alerts(contents),
        "problems": problems.to_dicts(),
        "firstProblem": opening["problem"][0],
        "firstAlgorithm": opening["algorithm"][0],
        "colours": list(
            {text: study.styles[row[0]].colour for row in labels.rows() for text in row}.items()
        ),
        "listings": trust.listings(study),
        "config": CONFIG,
        "noRoom": NO_ROOM,
    }


def _summary(study: Study) -> str:
    trials, problems = study.trials, len(study.problems)
    algorithms = trials["algorithm"].unique()
    return (
        f"{count_text(len(trials), 'trial')} of {count_text(len(algorithms), 'algorithm')} "
        f"on {count_text(problems, 'problem')}: {len(trials.filter(OK)):,} finished, "
        f"{len(trials.filter(SKIPPED)):,} skipped, {len(trials.filter(FAILED)):,} failed. "
        f"Optima proved: {trust.proofs(study).count('proved'):,} of {problems:,}."
    )


def _alerts(contents: Contents) -> list[Spec]:
    """Each leads to a table, and to the first problem that it is about."""
    study = contents.study
    broken, failed = contents.broken.join(study.cells, on="cell"), study.trials.filter(FAILED)
    unrun = sum(max(0, run.info.planned - len(run.frame)) for run in study.runs)
    machines = len({run.info.cpu for run in study.runs})
    alarms = [
        (study.problems.filter("refuted"), "lower bound", "refuted by a cost", "optima"),
        (broken, "claim", "broken", "claims"),
        (failed, "trial", "failed", "failures"),
    ]
    warnings = [
        (study.cells.is_empty(), "No trial gave a result; see why", "failures"),
        (unrun, f"The sweep stopped with {count_text(unrun, 'trial')} to go", "software"),
        (machines > 1, "Times come from different CPUs", "software"),
    ]
    return [
        {
            "text": f"{count_text(len(rows), noun)} {what}",
            "at": at,
            "problem": rows["problem"].min(),
        }
        for rows, noun, what, at in alarms
        if len(rows)
    ] + [{"text": text, "at": at} for due, text, at in warnings if due]


def _table(table: Table, rows: int) -> Spec:
    if len(table.frame) > rows:
        cut = f" The page has the first {rows:,} of {len(table.frame):,} rows; --export has all."
        table = replace(table, frame=table.frame.head(rows), note=table.note + cut)
    return {
        **{
            key: getattr(table, key)
            for key in ("name", "section", "title", "note", "numeric", "leads")
        },
        "follows": "problems" in table.frame and not table.across_problems,
        "bold": table.bold(),
        "exports": _exports(table) if len(table.frame) <= MAX_TAKEN_ROWS else None,
        "headings": table.shown.columns,
        "texts": table.texts(),
        "problems": table.frame["problems"].to_list() if "problems" in table.frame else None,
    }


def _exports(table: Table) -> Spec:
    """The page picks and orders the rows."""
    short, long = latex_lines(table, long=False), latex_lines(table, long=True)._replace(rows=[])
    return {"csv": csv_lines(table), "tex": short, "longTex": long, "shortRows": PAGE_ROWS}


def _figures(figures: list[Figure], section: Section) -> Spec:
    return {
        "figures": [
            {key: getattr(figure, key) for key in ("name", "spec", "caption", "choice")}
            for figure in figures
        ],
        "datasets": figures[0].datasets if figures else {},
        "note": "" if figures else NOTHING[section],
    }
