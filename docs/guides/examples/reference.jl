using LinearAlgebra, Statistics

function smooth(values; width=3)
    return [mean(values[i:i+width-1]) for i in 1:length(values)-width+1]
end

function center!(values)
    values .-= mean(values)
    return nothing
end

"Find the square root by bisection."
function root(x)
    low, high, steps = 0.0, max(x, 1.0), 0
    while high - low > 1e-7
        middle = (low + high) / 2
        middle^2 < x ? (low = middle) : (high = middle)
        steps += 1
    end
    return (value=(low + high) / 2, steps=steps)
end

modes(matrix) = eigen(Symmetric(matrix))

growth(rate) = exp(rate) - 1
