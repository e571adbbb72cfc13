# Calls a function of a file or a package on some inputs. Bytes in, bytes out, with
# no package but those that the values or the user's code bring.
module ParityBridge

# This code runs a few times, so compiling it would cost more than it saves.
Base.Experimental.@compiler_options compile=min optimize=0 infer=false

include("wire.jl")
include("arguments.jl")
include("results.jl")
include("models.jl")
include("times.jl")
include("provenance.jl")
include("loading.jl")

"These show that the code or the call is broken, and say nothing of the input."
const NO_REFUSALS = (
    :MethodError, :UndefVarError, :UndefKeywordError, :UndefRefError, :FieldError, :TypeError,
    :LoadError, :InitError, :StackOverflowError, :OutOfMemoryError, :InterruptException, :SystemError,
)

"`nothing` for an argument that Python can't be told about, such as a function."
snapshot(@nospecialize(argument)) = try
    argument isa Union{Number,String} ? nothing : invokelatest(to_tree, argument, false, 0)
catch
    nothing
end

"Each step may define methods, which only `invokelatest` lets the next one see."
function call(request, inputs, other_forms)
    reference = enter(request)
    f = invokelatest(find_function, reference, request["function"])
    uses_frames = invokelatest(isdefined, reference.scope, :DataFrames)
    forms = other_forms === nothing ? (uses_frames ? Any[:frame] : Any[]) : other_forms
    reading = Reading(reference.scope, Symbol(request["widen"]), forms, Any[])
    is_wide = reading.widen != :nothing
    args = map_any(tree -> invokelatest(from_tree, tree, reading), inputs["args"])
    kwargs = invokelatest(from_tree, inputs["kwargs"], reading)
    arguments = Any[args..., values(kwargs)...]
    before = map_any(snapshot, arguments)
    started = time_ns()
    result = try
        isempty(kwargs) ? invokelatest(f, args...) : invokelatest(f, args...; kwargs...)
    catch error
        thrown = invokelatest(explain, error, length(request["calls"]) == 1 ? stacktrace(catch_backtrace()) : ())
        thrown["kind"] = string(nameof(typeof(error)))
        thrown["is_refusal"] = !(nameof(typeof(error)) in NO_REFUSALS)
        thrown["is_mismatch"] = error isa MethodError && error.f === f
        is_final = other_forms !== nothing || thrown["is_refusal"] && !contains(thrown["error"], "invalid index")
        return is_final ? thrown : in_other_forms(request, inputs, reading, thrown)
    end
    seconds = (time_ns() - started) / 1e9
    changed = Any[]
    for position in eachindex(arguments)
        before[position] === nothing && continue
        after = invokelatest(to_tree, arguments[position], false, 0)
        packed(after) == packed(before[position]) && continue
        push!(changed, Any[position - 1, is_wide ? invokelatest(to_tree, arguments[position], true, 0) : after])
    end
    return node("value", invokelatest(to_tree, result, is_wide, 0), "changed", changed, "seconds", seconds)
end

"Another form's exception counts only where the function has no method for the first form."
function in_other_forms(request, inputs, reading, thrown)
    for forms in (Any[], Any[:frame], Any[:index], Any[:frame, :index])
        issubset(forms, reading.possible_forms) && forms != intersect(reading.forms, reading.possible_forms) || continue
        again = call(request, inputs, forms)
        haskey(again, "value") && return again
        thrown["is_mismatch"] && (thrown = again["is_mismatch"] ? thrown : again)
    end
    return thrown
end

function call_each(request)
    cd(request["folder"])
    run() = map_any(inputs -> call(request, inputs, nothing), request["calls"])
    return node("answers", request["widen"] == "nothing" ? run() : setprecision(run, BigFloat, request["bits"]))
end

function explain(error, frames)
    place = ""
    while error isa LoadError
        place, error = "$(basename(error.file)):$(error.line)", error.error
    end
    for frame in frames
        frame.func === :include_string && break  # further out are only the lines that include
        if haskey(CURRENT[].sources, string(frame.file)) || haskey(SHARED, string(frame.file))
            place = "$(basename(string(frame.file))):$(frame.line)"
            break
        end
    end
    return node("error", sprint(showerror, error; context=:limit => true), "place", place)
end

function answer(request::Vector{UInt8})
    CURRENT[] = Reference(Base, Base, Sources(), Node())  # until the request's own is known
    reply = try
        call_each(read_tree(IOBuffer(request)))
    catch error
        invokelatest(explain, error, stacktrace(catch_backtrace()))
    end
    reply["provenance"] = provenance(SHARED, CURRENT[].sources)
    return packed(reply)
end

"Answer on the standard streams that Julia started with, which users' code must not reach."
function serve()
    requests, replies = stdin, stdout
    redirect_stdin(devnull)
    redirect_stdout(stderr)
    track_sources(sources_for, SHARED)
    write(replies, "\nparity bridge ready\n")
    while !eof(requests)
        reply = answer(read(requests, read(requests, Int64)))
        Libc.flush_cstdio()
        flush(stderr)
        write(replies, Int64(length(reply)))
        write(replies, reply)
        flush(replies)
    end
end

end
