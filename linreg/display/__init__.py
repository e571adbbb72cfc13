"""Show fits and descriptions as text, HTML, JSON and pictures.

Nothing here imports a result: `protocol` says what a result must offer to be shown.
"""
