"""Checks a certificate against the data, with numpy and scipy and none of the solver's code.

docs/certificates.md defines the file. Nothing in it is believed: it only says where to look. Read:

    reader.py         the file's arrays, each of the type, shape and range that is asked for
    spaces.py         the distances, with limits on their rounding
    lookups.py        those that a matrix or a graph gives
    problem.py        the rows, their distances, and the bound that multipliers give
    statement.py      which problem the file is about, and what its centres cost
    check.py          that, and the argument's steps in turn

Under `max`, an argument shows that no k centres serve the rows within the claimed radius:

    packing.py        rows of which a ball holds few
    partition.py      a tree over the clusters that rows may join
    cover.py          a tree over the sets of rows that one ball can hold
    candidates.py     those sets

Under a sum, it gives a bound:

    lagrangian.py     multipliers against sites, and a tree over which of those open
    boxes.py          multipliers against a centre anywhere
    semidefinite.py   a matrix for each part of the rows
    parts.py          adds up what disjoint parts of the rows prove
    reductions.py     steps that lead to a simpler problem
    line.py, one_center.py, flats.py
"""
