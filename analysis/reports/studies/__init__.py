"""The reports of simulation studies."""
