"""The pytest plugin: its fixture and options, and the run's summary and reports.

pytest loads it into every run. So it imports NumPy, the engine and Julia's bridge only inside the
functions that need them, and uses nothing at import that an old pytest lacks.
"""
