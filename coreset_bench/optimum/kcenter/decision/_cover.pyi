from coreset_bench.optimum.budget import Budget

class Cover:
    def search(self, outlier_budget: float, budget: Budget) -> bool: ...
