"""Prepares the training data of the built-in model."""
