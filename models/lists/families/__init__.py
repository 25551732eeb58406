"""The families of list models. Each folder has a kernel, a simulator, a distribution and a term."""
