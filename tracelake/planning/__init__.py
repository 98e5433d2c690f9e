"""Choosing a parallel strategy from the costs of a model's blocks."""
