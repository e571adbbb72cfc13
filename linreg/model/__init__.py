"""Linear models with many predictors: terms, the solve, and the result."""
