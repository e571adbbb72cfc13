# Prints every text of cases.toml, each under a heading. To record it again, run in this folder:
# parity script cases.jl cases.py --record
using TOML

for group in TOML.parsefile(joinpath(@__DIR__, "cases.toml"))["groups"]
    for texts in group["cases"], text in texts
        println("text")
        println(text)
    end
end
