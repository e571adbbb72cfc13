# The reference for `parity check`: GLM.jl with its default options, as the article calls it.
using GLM, Statistics, StatsBase

line(model, rows) = (
    n=nobs(model), n_dropped=rows - nobs(model), df_resid=dof_residual(model),
    intercept=coef(model)[1], slope=coef(model)[2], ssr=deviance(model), r_squared=r2(model),
)

function inference(model)
    _, errors, ts, ps = coeftable(model).cols
    bounds = confint(model)
    return (
        intercept_se=errors[1], intercept_t=ts[1], intercept_p=ps[1],
        slope_se=errors[2], slope_t=ts[2], slope_p=ps[2],
        mse=deviance(model) / dof_residual(model), adj_r_squared=adjr2(model),
        intercept_lower=bounds[1, 1], intercept_upper=bounds[1, 2],
        slope_lower=bounds[2, 1], slope_upper=bounds[2, 2],
    )
end

function predictions(model, at)
    mean = predict(model, (x=[at],); interval=:confidence)
    row = predict(model, (x=[at],); interval=:prediction)
    return (
        predicted=mean.prediction[1],
        confidence_lower=mean.lower[1], confidence_upper=mean.upper[1],
        prediction_lower=row.lower[1], prediction_upper=row.upper[1],
    )
end

function from_statistics(x, y)
    df = length(x) - 1
    return (
        x_sum=sum(x), y_sum=sum(y), x_mean=mean(x), y_mean=mean(y),
        sxx=var(x) * df, syy=var(y) * df, sxy=cov(x, y) * df,
        x_var=var(x), y_var=var(y), cov=cov(x, y), x_std=std(x), y_std=std(y), r=cor(x, y),
    )
end

describe_column(values) = (
    mean=mean(values), std=std(values), min=minimum(values), max=maximum(values),
    q1=quantile(values, 0.25), median=median(values), q3=quantile(values, 0.75),
    mode=mode(values), skewness=skewness(values), kurtosis=kurtosis(values),
)

function summarise(x, y)
    complete = .!ismissing.(x) .& .!ismissing.(y)
    xs, ys = Vector{Float64}(x[complete]), Vector{Float64}(y[complete])
    fit = from_statistics(xs, ys)
    try
        model = lm(@formula(y ~ x), (; x, y))
        fit = merge(fit, line(model, length(x)))
        fit = merge(fit, inference(model))
        fit = merge(fit, predictions(model, maximum(xs)))
    catch error
        # GLM.jl refuses some data. That is a result to judge, with all that it gave until then.
        error isa Union{DomainError,ArgumentError} || rethrow()
        fit = merge(fit, (raised=string(nameof(typeof(error))),))
    end
    return (; fit, y=describe_column(ys))
end
