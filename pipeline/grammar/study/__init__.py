"""Training the whole grammar, and measuring it."""
