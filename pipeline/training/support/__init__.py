"""What the reader and the checker learn from. The text files here are model-written."""
