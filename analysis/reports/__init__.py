"""Laying results out for readers. Nothing here computes a statistic."""
