"""Say how two values differ, and which convention may be the cause."""
