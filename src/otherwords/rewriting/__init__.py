"""Rewriting. Import its public names from `otherwords`; the rest is private."""
