"""Trains the model that tells doors from other gaps, on generated floor plans alone."""
