"""Compiling equations to NumPy, and checking the result."""
