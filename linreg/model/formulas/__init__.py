"""Turn a formula and its data into the columns of a model."""
