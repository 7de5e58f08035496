"""Runs a bundle's graphs without torch. Private."""
