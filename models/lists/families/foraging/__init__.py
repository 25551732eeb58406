"""Clusters and switches: a word comes either by a cue or from the whole urn."""
