"""People’s answers to questions about items, and published ratings."""
