# Loaded before a script: at exit, writes down what its output came from.
module ParityPrelude

include("provenance.jl")

const FILES = String[]
const REPORT = pop!(ENV, "PARITY_PROVENANCE")

track_includes(file -> push!(FILES, file), Main)
atexit() do
    packages = ["$name=$version" for (name, version) in package_versions()]
    write(REPORT, join([string(VERSION), join(packages, ' '), FILES...], '\0'))
end

end
