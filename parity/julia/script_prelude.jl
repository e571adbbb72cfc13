# Loaded before a script: at exit, writes down what its output came from.
module ParityPrelude

Base.Experimental.@compiler_options compile=min optimize=0 infer=false

include("wire.jl")
include("provenance.jl")

const SOURCES = Sources()
const REPORT = pop!(ENV, "PARITY_PROVENANCE")

track_sources(_ -> SOURCES, SOURCES)
atexit(() -> write(REPORT, packed(provenance(SOURCES))))

end
