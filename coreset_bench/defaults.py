"""The only plugins that the core names: those it uses where the user names none."""

SPACE = "euclidean"
OBJECTIVE = "max"
COVERAGE = "coverage"  # For k with a radius.
SOLVER = "exact"
REDUCER = "sensitivity"
COVERER = "gonzalez"  # For `reduce` with a radius.
SETTLER = "kmeans"  # For the estimators of sums, whose objectives follow.
SUM, SUM_OF_SQUARES = "sum", "sum_squares"
BENCHMARK_DATA = "gaussian_mixture"
