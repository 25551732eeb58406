"""Collecting data from participants in the browser."""
