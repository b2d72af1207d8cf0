"""The registry of hub models, and classifiers over them."""
