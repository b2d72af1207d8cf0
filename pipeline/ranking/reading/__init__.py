"""Ranking the readings of a given response."""
