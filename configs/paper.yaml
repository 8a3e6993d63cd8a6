# The sampled coresets for k-means, as a paper prints them: coreset-bench run paper --export paper
datasets:
  - {name: airports, as: Airports}
  - {name: gaussian_mixture, n: 1e5, d: 20, standardize: true, pca: 8, as: Mixture}
  - {name: halving_clusters, d: 16, as: Halving clusters}
  - {name: hard_instance, as: Hard instance}
spaces: euclidean
objective: sum_squares
k: [5, 10]
algorithms:
  - name: [sensitivity, textbook_sensitivity, group_sampling, streamkm, uniform]
    size: [20*k, 50*k, 200*k]
seeds: 6
opt_time_limit: 2
timeout: 60
