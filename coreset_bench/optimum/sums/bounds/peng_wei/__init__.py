"""The semidefinite relaxation of Peng and Wei (2007), on parts of the rows.

Let every cluster S cost at least vᵀHv, where v is the unit vector along the roots u of its rows'
masses. Take any G ≤ H, any τ ≥ 0, y and U for which

    G − (yuᵀ + uyᵀ)/2 + τI + UUᵀ  is positive semidefinite.

As v ≥ 0, S then costs at least Σ yᵢuᵢ − τ − ‖Uᵀv‖², summed over its rows. The v of two clusters
are orthogonal, so k clusters cost at least Σ yᵢuᵢ − kτ − ‖U‖², summed over all the rows that they
serve. That gives each row a multiplier yᵢuᵢ, and the part a refund. Disjoint parts add up.

    pairs.py      H, for k-means, for Euclidean k-median, and in any metric
    dealing.py    parts that each resemble the whole
    admm.py       seeks G, sloppily and in float32
    cuts.py       inequalities that every cluster obeys, which G may use too
    proof.py      y, τ and U for that G, and the one rigorous test
    part.py       those three in turn, within an allowance of work
    ledger.py     adds the parts up, with outliers and fixed centres
    compact.py    a part's G, rounded to fit in a certificate
    record.py     those that a certificate will hold
    level.py      all the parts of one size, a part to a thread
    plan.py       larger parts and more steps, as time allows
"""

from coreset_bench.optimum.sums.bounds.peng_wei.plan import BEYOND_BOXES, BOUNDS, suffices

__all__ = ["BEYOND_BOXES", "BOUNDS", "suffices"]
