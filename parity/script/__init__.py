"""`parity script`. Start at comparing.py; outputs.py keeps the user's own files safe."""
