"""What Segue keeps on disk, and where."""
