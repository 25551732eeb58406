"""Reports of the response model."""
