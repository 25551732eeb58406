"""The human response model: labels, selections and rankings."""
