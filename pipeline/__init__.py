"""Segue: see and steer how a dialogue model expresses what it knows."""
