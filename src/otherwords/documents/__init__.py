"""Finds the prose of a document, and puts rewrites back. It knows nothing of models. Private."""
