"""Segments in colour, as HTML. Pages, downloads and notebooks all draw them with this."""
