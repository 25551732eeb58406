"""Classifying documents by volunteered phrases, and choosing what to ask next."""
