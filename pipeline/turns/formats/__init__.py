"""A reader for each format. They know of rows and cells, and of turns only the usual column names."""
