"""Store Julia's answers, and tell when one is stale."""
