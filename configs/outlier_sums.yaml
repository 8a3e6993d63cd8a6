# k-median and k-means with 2% of far outliers, which a coreset has to keep whole.
datasets: {name: far_outliers, n: 1e4, d: 2, outliers: 200}
spaces: euclidean
objective: [sum, sum_squares]
k: 5
gamma: 0.98
algorithms:
  - {name: sensitivity, size: [50*k, 200*k]}
  - {name: sensitivity, size: 200*k, rough: bicriteria_centered}
  - {name: merge_reduce, inner: sensitivity, size: 200*k, leaf: 2000}
  - {name: uniform, size: 240*k}  # As many rows as 200·k and the outliers.
seeds: 3
opt_time_limit: 2
timeout: 60
