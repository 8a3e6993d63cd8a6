"""Passes over points: nearest centre, cover test, farthest-first and seeding."""

from coreset_bench.kernels.arrays import Floats, Indices, Mask, Points, check_values, chunks
from coreset_bench.kernels.norms import COSINE, CUBIC, EUCLIDEAN, L1, NORMS, NormKernel
from coreset_bench.kernels.plain import Distance, Kernel, Picks
from coreset_bench.kernels.threads import thread_count, usable_cpus, use_threads

__all__ = [
    "COSINE",
    "CUBIC",
    "EUCLIDEAN",
    "L1",
    "NORMS",
    "Distance",
    "Floats",
    "Indices",
    "Kernel",
    "Mask",
    "NormKernel",
    "Picks",
    "Points",
    "check_values",
    "chunks",
    "thread_count",
    "usable_cpus",
    "use_threads",
]
