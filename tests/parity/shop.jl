module Shop

using Random

mutable struct Shelf
    qty::Float64
    sold::Float64
end

function take!(shelf::Shelf, wanted)
    got = min(wanted, shelf.qty)
    shelf.qty -= got
    shelf.sold += got
    return nothing
end

function halved(prices)
    out = convert(Vector{Float64}, prices)  # a copy of any other vector
    out ./= 2
    return out
end

sum(prices) = 1.25 * Base.sum(prices)
label(price) = (name="bread", price=price)
demand(rng, most) = most * rand(rng)

end
