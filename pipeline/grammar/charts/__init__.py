"""Parsing and generating: two charts over one kind of packed forest."""
