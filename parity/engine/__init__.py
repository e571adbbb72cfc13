"""Check a Python function against a Julia one, on given inputs or on drawn ones.

Start at checks.py, which replays a recording or asks Julia. Each example becomes a `Trial`,
blame.py says who is at fault in it, and rows.py turns the one that matters into a report's row.
Nothing here knows of pytest.
"""
