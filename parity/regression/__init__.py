"""Judge simple regressions against exact arithmetic and GLM.jl."""
