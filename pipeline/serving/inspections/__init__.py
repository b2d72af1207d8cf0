"""Inspect's jobs: kept on disk, segmented in the background, and corrected meanwhile."""
