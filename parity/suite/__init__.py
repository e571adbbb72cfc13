"""Our GLM.jl suite: cases, subjects and baselines. Only this imports linreg."""
