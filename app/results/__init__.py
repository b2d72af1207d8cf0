"""The Results page: figures from the result files, beside the paper's."""
