# The reference for `parity check --models`: GLM.jl on a model matrix, with both of its solvers.
using GLM, LinearAlgebra, Logging, StatsBase

function quantities(model)
    _, se, t, p = coeftable(model).cols
    return (;
        coef=coef(model), se, t, p, confint=confint(model), vcov=vcov(model),
        n=nobs(model), df_resid=dof_residual(model), ssr=deviance(model),
        mse=deviance(model) / dof_residual(model), r_squared=r2(model), adj_r_squared=adjr2(model),
    )
end

# GLM.jl 1.9.1 renamed this keyword.
const WEIGHTS = pkgversion(GLM) < v"1.9.1" ? :wts : :weights

function attempt(X, y, counts; options...)
    try
        # Without an intercept, r2 warns each time that it is uncentred.
        with_logger(NullLogger()) do
            quantities(lm(X, y; WEIGHTS => fweights(counts), options...))
        end
    catch error
        # GLM.jl refuses some data. That is a result to judge.
        error isa Union{DomainError,ArgumentError,PosDefException} || rethrow()
        (raised=string(nameof(typeof(error))),)
    end
end

summarise(X, y, counts=Float64[]) =
    (fit=attempt(X, y, counts), undropped=attempt(X, y, counts; dropcollinear=false))
