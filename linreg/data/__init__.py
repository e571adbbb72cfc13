"""Columns of numbers, and converting users' objects to them."""
