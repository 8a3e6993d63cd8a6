# k-means in many dimensions, ours against other libraries. Needs plugins/peers: run `make peers`.
datasets:
  - {name: gaussian_mixture, n: 5e4, d: 128, clusters: 300, outliers: 0, dtype: float32}
spaces: euclidean
objective: sum_squares
k: [20, 200]
algorithms:
  - {name: kmeans, effort: [0.2, 1]}
  - {name: superkmeans, flat: [false, true]}
  - sklearn_kmeans
  - faiss_kmeans
seeds: 3
opt_time_limit: 10
timeout: 60
