"""Everything that a report holds, in its order. The page and the exports both start here."""

from collections.abc import Iterable
from functools import cache, partial
from itertools import chain

import polars as pl

from coreset_bench.report import trust
from coreset_bench.report.changes import changes_table
from coreset_bench.report.figures.figure import Figure, Spec
from coreset_bench.report.figures.panels import paper_figures
from coreset_bench.report.figures.pictures import picture_figures
from coreset_bench.report.figures.scaling import scaling_figures
from coreset_bench.report.figures.tradeoffs import tradeoff_figures
from coreset_bench.report.paper import comparison, paper_table
from coreset_bench.report.ranking import ranking_tables
from coreset_bench.report.study import Study
from coreset_bench.report.table import Section, Table
from coreset_bench.report.theory import SERIES, judge_claims, theory_tables

FIGURE_SECTIONS: tuple[Section, ...] = ("choice", "theory", "picture")
"""Those whose figures are of one problem."""


class Contents:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.claims = judge_claims(study.trials)
        self.broken = self.claims.filter(pl.col("verdict") == "broken")
        # Problems that differ only in n or k share the figures along it.
        marked = set(self.broken.select("cell", "quantity").rows())
        self._scaling = cache(partial(scaling_figures, study, marked))
        usual = (comparison(study, name) for name in study.usual_measures)
        self.comparisons = [each for each in usual if each.fits]

    def tables(self) -> list[Table]:
        *rankings, paired = ranking_tables(self.study)
        tables = [
            *rankings,
            changes_table(self.study),
            *(paper_table(self.study, each) for each in self.comparisons),
            *theory_tables(self.study, self.claims),
            trust.optima_table(self.study),
            trust.failures_table(self.study),
            paired,
            *trust.provenance_tables(self.study),
            trust.trials_table(self.study),
        ]
        return [table for table in tables if not table.frame.is_empty()]

    def paper_figures(self) -> list[Figure]:
        return [figure for each in self.comparisons for figure in paper_figures(self.study, each)]

    def figures(self, section: Section, problem: Spec, still: bool) -> Iterable[Figure]:
        if section == "choice":
            return tradeoff_figures(self.study, problem)
        if section == "theory":
            along = (
                self._scaling(variable, problem[held]) for variable, (held, _) in SERIES.items()
            )
            return chain.from_iterable(along)
        return picture_figures(self.study, problem, still)
