"""The Learn page: the lessons' words, their state, and a module with the figure of each."""
