"""Timings against peers. Run each as a module, from the repository's root."""
