"""The pytest plugin: its fixture, and the run's summary and reports."""
