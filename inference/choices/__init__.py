"""Closed-form updates of the response model, and learning one question at a time."""
