# Prints the article's manual summary with Julia's standard library alone.
using Printf

lines = readlines(joinpath(@__DIR__, "article.csv"))[2:end]
x, y = ([parse(Float64, split(line, ',')[column]) for line in lines] for column in 1:2)

n = length(x)
dx, dy = x .- sum(x) / n, y .- sum(y) / n
sxx, syy, sxy = dx'dx, dy'dy, dx'dy
slope = sxy / sxx
intercept = (sum(y) - slope * sum(x)) / n
ssr = sum(abs2, dy .- slope .* dx)
se = sqrt(ssr / (n - 2) / sxx)

function section(width, rows...)
    for (label, value) in rows
        @printf("%s = %*.2f\n", label, width, value)
    end
    println()
end

@printf("n          = %4d\n", n)
section(7, "∑x (total)" => sum(x), "∑y (total)" => sum(y), "x̄ (mean)  " => sum(x) / n, "ȳ (mean)  " => sum(y) / n)
section(
    9, "∑(xᵢ-x̄)   " => sum(dx), "∑(yᵢ-ȳ)   " => sum(dy), "∑(xᵢ-x̄)²  " => sxx, "∑(yᵢ-ȳ)²  " => syy,
    "∑(xᵢ-x̄)(yᵢ-ȳ) " => sxy, "m (slope)     " => slope, "b (intercept) " => intercept,
)
@printf("Equation     y = %.2f + %.2f.x\n\n", intercept, slope)
section(
    9, "sₓ² (variance)" => sxx / (n - 1), "sy² (variance)" => syy / (n - 1),
    "covariance    " => sxy / (n - 1),
    "sₓ (std dev)  " => sqrt(sxx / (n - 1)), "sy (std dev)  " => sqrt(syy / (n - 1)),
    "r (pearson)   " => sxy / sqrt(sxx * syy), "R²            " => sxy^2 / (sxx * syy),
)
section(
    9, "SSR = ∑ϵ²          " => ssr, "MSE = ∑ϵ²/(n-2)    " => ssr / (n - 2),
    "SE(β₁)  = √(MSE/sₓ)" => se, "t-value = β̅₁/SE(β₁)" => slope / se,
)
