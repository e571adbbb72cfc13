using LinearAlgebra, Statistics

one_pass(x) = sum(abs2, x) / length(x) - mean(x)^2
two_pass(x) = var(x; corrected=false)
one_pass_in_float64(x::Vector{Float64}) = one_pass(x)
normal_slope(x, y) = (A = [one.(x) x]; (inv(A'A) * A'y)[2])
centred_slope(x, y) = cov(x, y) / var(x)
naive_log1p(x) = log(1 + x)
naive_log1p_in_float64(x::Float64) = log(1 + x)
naive_expm1(x) = exp(x) - 1
small_root(b) = (-b + sqrt(b^2 - 4)) / 2
left_to_right(x) = foldl(+, x)
naive_logsumexp(x) = log(sum(exp, x))
solve(A, b) = A \ b
solve_in_float64(A::Matrix{Float64}, b) = A \ b
forward_difference(x) = (sin(x + 1e-4) - sin(x)) / 1e-4
wrong_gamma(x) = sqrt(2π / x) * (x / ℯ)^x
floor_in_float64(x::Float64) = floor(x)

function early_root(a)
    x = a
    for _ in 1:3
        x = (x + a / x) / 2
    end
    return x
end
