# Loaded before a script: at exit, writes down what its output came from.
module ParityPrelude

Base.Experimental.@compiler_options compile=min optimize=0 infer=false

using Main.ParityBridge: SHARED, WATCHING, node, packed, provenance, reads_node, watch_code, watch_files

const REPORT = pop!(ENV, "PARITY_PROVENANCE")
const NAMED = Any[]

function report()
    WATCHING[] = nothing
    reply = node("provenance", provenance(NAMED), "shared", reads_node(SHARED))
    write(REPORT, packed(reply))
end

watch_code((load, id) -> (push!(NAMED, id); load()))
watch_files()
WATCHING[] = SHARED
atexit(report)

end
