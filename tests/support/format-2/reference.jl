using Mine

foreach(include, readdir(joinpath(@__DIR__, "parts"); join=true))

center!(x) = (x .-= sum(x) / length(x); nothing)
scaled(x) = x * parse(Float64, read(joinpath(@__DIR__, "factor.txt"), String))
doubled(x) = Mine.twice(x)
