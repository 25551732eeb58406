"""Volunteered phrases, the documents that they classify, and labels given on request."""
