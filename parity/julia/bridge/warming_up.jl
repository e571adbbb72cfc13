# Runs the bridge once as it is precompiled, so that the cache holds machine code for the usual calls.

"Return a request for one call of a function of Base, as it comes off the wire."
function sample_request(name, args...)
    kwargs = node("type", "record", "items", Any[], "is_table", false)
    request = node(
        "key", "sample", "reload", false, "folder", pwd(), "function", name,
        "calls", Any[node("args", Any[args...], "kwargs", kwargs, "seed", 0)],
        "widen", "nothing", "timed_calls", 0, "is_traced", false, "covered", nothing,
        "setup", nothing, "rename", Node(), "random", nothing,
    )
    return read_tree(IOBuffer(packed(request)))
end

function warm_up()
    note_start()
    ISOLATION.is_on = true
    ISOLATION.baseline = checkpoint(stateful_modules())
    reference = LOADED["sample"] = Reference(Base)
    reference.checkpoint, reference.folder = checkpoint(stateful_modules(), ISOLATION.baseline), pwd()
    note!(reference.reads.opened, @__FILE__)
    is_at(reference.checkpoint)
    for value in Any[1, 1.5, "a", nothing, [1.5], [1], [1.5;;], [true], ["a"], (1.5, 2), Dict("a" => 1.5), [[1.5]]]
        reply = answer(sample_request("identity", to_tree(value, false, 0)))
        haskey(only(reply["answers"]), "value") || error("the bridge fails on $value")
        packed(reply)
    end
    packed(answer(sample_request("identity", Any[1.5, 2.5])))
    packed(answer(sample_request("identity", Any[1, 2])))
    packed(answer(sample_request("error", to_tree("no", false, 0))))
    to_tree((a=1.5, b=[1.5]), false, 0)
    empty!(LOADED)
    empty!(FIRST_ENVIRONMENT)  # which may hold a password
    CURRENT[], SENT_SHARED[], ISOLATION.is_on, ISOLATION.baseline = nothing, nothing, false, nothing
end

warm_up()
# These would change Julia itself, or need a file of the user's.
precompile(serve, (Bool,))
precompile(hashed_bytes, (Array,))
precompile(serve_one, (Base.PipeEndpoint, Base.PipeEndpoint, typeof(answer)))
precompile(read_tree, (Base.PipeEndpoint,))
precompile(load_afresh, (Node,))
precompile(note_stream, (String, typeof(pairs((;)))))
precompile(note_stream, (String, typeof(pairs((lock=true,)))))
precompile(note_probe, (String,))
precompile(note_variable, (String,))
precompile(note_method, (Any,))
precompile(require_package, (Any, Base.PkgId))
precompile(note_package, (Base.PkgId,))
