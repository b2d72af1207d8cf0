"""Weak labels, the objective, and the recipes that make checkpoints."""
