"""The `choices` commands: the response model on recorded answers, and on simulated ones."""
