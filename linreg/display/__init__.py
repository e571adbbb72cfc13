"""Fits and descriptions as text, HTML and pictures."""
