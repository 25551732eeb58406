"""Reports of list models."""
