"""Teaching a structure or a style from a user's own examples. docs/teach.md is the manual."""
