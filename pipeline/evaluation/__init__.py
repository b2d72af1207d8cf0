"""Measuring the models. Nothing here takes part in labelling, training or ranking."""
