# The framework on k-squares: nets and samples, four rough solutions, and a coreset from each.
datasets:
  - airports
  - {name: gaussian_mixture, n: 1e6, d: 2}
spaces: linf
objective: max
k: [3, 5, 8]
algorithms:
  # These promise nothing about the farthest point, only about all but a share eps of the points.
  - {name: [eps_net, eps_sample], eps: 0.2, slack: 0.2}
  - gonzalez
  - {name: &rough [bicriteria_centered, bicriteria_net, bicriteria_grid, bicriteria_small_net]}
  - {name: center_grid, eps: 0.1, rough: *rough}
seeds: 5
timeout: 60
