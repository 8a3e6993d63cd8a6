# k-medoids, ours against FasterPAM. Needs plugins/peers: run `make peers`.
datasets:
  - {name: gaussian_mixture, n: 8000, d: 64, clusters: 50, dtype: float32}
spaces: euclidean
objective: sum
centers: points
k: [20, 200]
algorithms: [kmeans, fasterpam]
seeds: 3
opt_time_limit: 10
timeout: 60
