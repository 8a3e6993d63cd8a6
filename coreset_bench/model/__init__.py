"""The nouns that the core and every plugin share."""

from coreset_bench.kernels import Floats, Indices, Mask, Points, chunks
from coreset_bench.model.algorithm import Algorithm, Claims, Needs
from coreset_bench.model.answers import Answer, Centers, Round, Summary
from coreset_bench.model.dataset import Dataset, PointSet
from coreset_bench.model.hooks import hookimpl
from coreset_bench.model.lookups import Edges, as_numbers, shortest_edges
from coreset_bench.model.metric import Metric
from coreset_bench.model.objective import Objective
from coreset_bench.model.parameters import Count, Eps, Positive, Range, Share
from coreset_bench.model.problem import Problem
from coreset_bench.model.space import Embedding, Family, Lookup, Space

__all__ = [
    "Algorithm",
    "Answer",
    "Centers",
    "Claims",
    "Count",
    "Dataset",
    "Edges",
    "Embedding",
    "Eps",
    "Family",
    "Floats",
    "Indices",
    "Lookup",
    "Mask",
    "Metric",
    "Needs",
    "Objective",
    "PointSet",
    "Points",
    "Positive",
    "Problem",
    "Range",
    "Round",
    "Share",
    "Space",
    "Summary",
    "as_numbers",
    "chunks",
    "hookimpl",
    "shortest_edges",
]
