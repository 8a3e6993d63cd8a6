"""The compiled passes, in float32 and float64, for the widest instructions that the CPU has.

passes.pyx has the entry points and includes the rest, from the bottom up:

    lanes.pxi, lanes.h   vectors of the build's width, and arithmetic on them
    tiles.pxi            rows of any strides into columns, a vector holding one axis of several rows
    search.pxi           the exact search for the nearest centre
    product.pxi          a float32 matrix product that names the likely one first
    codes.pxi            rows rounded to bytes
    screen.pxi           products of those bytes, which rule most centres out
    screened.pxi         the exact search through that screen
    boxes.pxi            bounding boxes that rule most centres out
    job.pxi              one pass: load a block, check it, search it, keep what was asked for
    buckets.pxi          farthest-first on a copy of the points in boxed leaves
    guides.pxi           approximate searches through the screen
    hartigan.pxi         moves of rows between clusters
    plan.pxi             chooses the method, and finds the memory and the threads
    globe.pxi            latitudes and longitudes as unit vectors

half.h reads float16. team.pyx, which is built once, holds the threads that every build shares.
"""

import os
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from coreset_bench.errors import InputError


def load(build: str, precision: str) -> ModuleType:
    return import_module(f"{__name__}.passes_{build}_{precision}")


BUILDS: tuple[str, ...] = load("baseline", "float64").builds
BUILD = os.environ.get("CORESET_BENCH_BUILD") or BUILDS[-1]
if BUILD not in BUILDS:
    raise InputError(f"CORESET_BENCH_BUILD is {BUILD!r}, but this CPU runs {', '.join(BUILDS)}")

if TYPE_CHECKING:
    from coreset_bench.kernels.native import passes

    single = passes
    double = passes
else:
    single, double = load(BUILD, "float32"), load(BUILD, "float64")
