"""Inspect: segmenting responses, correcting them, summarising them and exporting them."""
