"""Fit a straight line: at once, in parts, or from a file."""
