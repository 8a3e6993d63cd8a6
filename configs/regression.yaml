# Least squares and principal subspaces, where the optimum and every error are exact.
# The last column is the response, and the mixture's strays are the rows of high leverage.
datasets: {name: gaussian_mixture, n: 1e5, d: 8, clusters: 3}
spaces: [{name: regression, intercept: true}, {name: subspace, j: 3}]
objective: sum_squares
k: 1
algorithms:
  - exact_regression
  - exact_subspace
  - {name: [sensitivity, uniform], size: [100, 500, 2500]}
seeds: 5
timeout: 60
