# The published samples for k-means at equal sizes, and what the rough solution does to a sample.
datasets:
  - airports
  - {name: halving_clusters, d: 16}
  - hard_instance
spaces: euclidean
objective: sum_squares
k: 10
algorithms:
  - {name: [sensitivity, textbook_sensitivity, group_sampling, streamkm], size: [50*k, 200*k]}
  - {name: sensitivity, size: 200*k, rough: [bicriteria_sum, {name: kmeans_pp, beta: [0.3, 2]}]}
seeds: 3
opt_time_limit: 2
timeout: 60
