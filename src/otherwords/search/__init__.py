"""Greedy, beam and sampling search over any `Stepper`. Private."""
