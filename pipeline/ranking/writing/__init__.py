"""Ranking the wordings of a reply."""
