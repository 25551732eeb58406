"""The report of classifiers trained on volunteered phrases."""
