"""Put a comparison into words: how it failed, what may be the cause, and what it didn't show.

failures.py words a failure, and uncompared.py what a pass leaves out. A hint is a guess at the
cause of one field's difference. To add a hint:

1. Write a function that takes a `Difference` (difference.py) and returns its sentence, or None if
   it doesn't apply. Put it in arrangements.py if the values are the same but lie elsewhere, and
   in conventions.py otherwise. `conventions.signs_flipped` is a short one to copy.
2. List it in `hints.HINTS`. The first that applies is shown, so put it before any vaguer one.
3. Add a case to `CASES` in tests/parity/test_hints.py, and record it with `pytest --julia=update`.
"""
