using GLM, StatsBase

fit_lm(flowers) = lm(@formula(petal_width ~ petal_length * species + sepal_width), flowers)

function fit_logistic(flowers; tolerance=1e-6)  # GLM.jl's default
    formula = @formula(is_virginica ~ sepal_length + petal_length)
    return glm(formula, flowers, Binomial(); atol=tolerance, rtol=tolerance)
end

shape(values) = (
    skewness=skewness(values), mode=mode(values), quantiles=quantile(values, [0.1, 0.5, 0.9]),
)
