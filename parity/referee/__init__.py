"""Who is right? Exact least squares, a user's oracle, and probes for rounding."""
