"""The classifiers. Each has a `fit` that sees training rows and nothing else."""
