"""The straight line: fitting it, the variants of its arithmetic, and the result."""
