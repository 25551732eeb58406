"""Simulation studies: is the inference right, what can a design recover, and how many people?"""
