"""The dialogue ranker: one weight vector that picks the best reply, or the best reading of a response."""
