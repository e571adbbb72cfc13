"""Compare what a Julia script and its Python port print and write."""
