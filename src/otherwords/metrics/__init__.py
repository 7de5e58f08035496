"""Scores of text against references. Private."""
