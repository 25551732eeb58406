"""Runs and networks: the last few words multiply the sizes of related ones."""
