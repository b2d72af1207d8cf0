"""The views and figures of the Inspect page."""
