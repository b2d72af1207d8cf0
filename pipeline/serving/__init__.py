"""Serving several visitors at once."""
