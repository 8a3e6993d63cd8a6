"""A table as LaTeX, Markdown or CSV."""

import re
from collections.abc import Callable
from csv import writer
from dataclasses import replace
from types import SimpleNamespace
from typing import NamedTuple

import polars as pl

from coreset_bench.data.writing import defused
from coreset_bench.report.table import Table

PAGE_ROWS = 40
_MATHS = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "λ": "lambda",
    "μ": "mu", "ρ": "rho", "σ": "sigma", "ℓ": "ell", "∞": "infty", "≤": "le", "≥": "ge",
    "·": "cdot", "‖": "|", "×": "times", "†": "dagger",
}  # fmt: skip
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        # In braces, since these would join the \\ before them, or each other.
        **{sign: f"{{{sign}}}" for sign in "[]*-"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        **{sign: f"$\\{name}$" for sign, name in _MATHS.items()},
        "−": "$-$",
        "±": r"\textpm{}",  # Unlike the one for maths, it can be bold.
        "…": r"\ldots{}",
    }
)


class Lines(NamedTuple):
    """A table in some format, of which the page may take any rows."""

    before: str
    rows: list[str]
    after: str = ""

    def __str__(self) -> str:
        return self.before + "".join(self.rows) + self.after


def latex_lines(table: Table, long: bool) -> Lines:
    """With the rules of booktabs: a `tabular`, or a `longtable` that breaks across pages."""
    table = _trimmed(table)
    cells = _rows(table, lambda text: text.translate(_LATEX), r"\textbf{{{}}}")
    head, *body = (" & ".join(row) + " \\\\\n" for row in cells)
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    kind = "longtable" if long else "tabular"
    about = " ".join(f"{table.title}. {table.note}".splitlines())
    before = f"% {about}\n\\begin{{{kind}}}{{{alignment}}}\n\\toprule\n{head}\\midrule"
    return Lines(before + r"\endhead" * long + "\n", body, f"\\bottomrule\n\\end{{{kind}}}\n")


def latex(table: Table) -> str:
    return str(latex_lines(table, len(table.frame) > PAGE_ROWS))


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$]|://|(?<=www)\.|@", r"\\\g<0>", text)


def markdown(table: Table) -> str:
    table = _trimmed(table)
    head, *body = _rows(table, markdown_text, "**{}**")
    rule = ["--:" if numeric else ":--" for numeric in table.numeric]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *body))
    return f"{lines}\n**{markdown_text(table.title)}.** {markdown_text(table.note)}\n"


def csv_lines(table: Table) -> Lines:
    """Numbers at full precision, an interval as two columns, and no cell that is a formula."""
    frame = table.shown.unnest(pl.selectors.struct(), separator=" ")
    frame = frame.with_columns(defused(column) for column in frame.select(pl.selectors.string()))
    lines: list[str] = []
    output = SimpleNamespace(write=lines.append)  # The writer makes one call for each row.
    writer(output, lineterminator="\r\n").writerows(
        [defused(pl.Series(frame.columns)), *frame.rows()]
    )
    return Lines("\ufeff" + lines[0], lines[1:])  # Without the mark, Excel misreads α and β.


def csv(table: Table) -> str:
    return str(csv_lines(table))


def _trimmed(table: Table) -> Table:
    """Without empty columns, and with a problem that all rows share moved to the title."""
    filled = [
        name for name, texts in zip(table.shown.columns, table.texts(), strict=True) if any(texts)
    ]
    frame, title = table.frame.select(pl.selectors.by_name(filled)), table.title
    if "Problem" in frame and frame["Problem"].n_unique() == 1:
        frame, title = frame.drop("Problem"), f"{title}: {frame['Problem'][0]}"
    return replace(table, frame=frame, title=title)


def _rows(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    columns = [
        [escape(" ".join(text.split())) for text in (name, *texts)]
        for name, texts in zip(table.shown.columns, table.texts(), strict=True)
    ]
    for texts, rows in zip(columns, table.bold(), strict=True):
        for row in rows:
            texts[row + 1] = bold.format(texts[row + 1])
    return list(map(list, zip(*columns, strict=True)))


TABLE_FORMATS = {"tex": latex, "md": markdown, "csv": csv}
