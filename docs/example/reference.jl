using GLM, StatsBase

function fit_lm(flowers)
    model = lm(@formula(petal_width ~ petal_length + sepal_width + species), flowers)
    return (coef=coef(model), se=stderror(model), r2=r2(model), rows=nobs(model))
end

function fit_logistic(flowers; tolerance=1e-6)  # GLM.jl's default
    formula = @formula(is_virginica ~ sepal_length + petal_length)
    model = glm(formula, flowers, Binomial(); atol=tolerance, rtol=tolerance)
    return (coef=coef(model), se=stderror(model), deviance=deviance(model))
end

shape(values) = (
    skewness=skewness(values), mode=mode(values), quantiles=quantile(values, [0.1, 0.5, 0.9]),
)
