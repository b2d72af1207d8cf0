"""The pages' colours. Notebooks use the same ones, so they are defined in the pipeline."""

from pipeline.text.display.palette import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, colour, tint

__all__ = ["BLUE", "GREEN", "GREY", "ORANGE", "PURPLE", "SKY", "VERMILION", "colour", "tint"]
