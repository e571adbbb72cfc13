"""Check a Python function against a Julia one, on given inputs or on drawn ones."""
