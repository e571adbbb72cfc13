"""Check any port of Julia code: its functions under pytest, or its printed output."""
