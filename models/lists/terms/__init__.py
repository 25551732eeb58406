"""The parts of a list model, each with its parameters, its declaration and its description."""
