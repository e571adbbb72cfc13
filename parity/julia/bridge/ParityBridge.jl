# Calls a function of a file or a package on some inputs. Bytes in, bytes out, with
# no package but those that the values or the user's code bring.
module ParityBridge

Base.Experimental.@compiler_options optimize=0 max_methods=1

function __init__()
    note_start()
    # What warming_up.jl has not compiled runs a few times, so compiling it would cost more than it saves.
    set_compiling(false)
end

"Choose whether Julia compiles the bridge's code that it has not run yet, or interprets it."
function set_compiling(is_on)
    ccall(:jl_set_module_compile, Cvoid, (Any, Cint), ParityBridge, is_on ? 1 : 3)  # yes, or min
    ccall(:jl_set_module_infer, Cvoid, (Any, Cint), ParityBridge, is_on)
end

include("wire.jl")
include("arguments.jl")
include("tagged.jl")
include("results.jl")
include("models.jl")
include("times.jl")
include("provenance.jl")
include("loading.jl")
include("names.jl")
include("snapshots.jl")
include("checkpoints.jl")
include("isolation.jl")
include("traces.jl")
include("float_limits.jl")
include("random.jl")

"These show that the code or the call is broken, and say nothing of the input."
const NO_REFUSALS = (
    :MethodError, :UndefVarError, :UndefKeywordError, :UndefRefError, :FieldError, :TypeError,
    :LoadError, :InitError, :StackOverflowError, :OutOfMemoryError, :InterruptException, :SystemError,
)

"Return a tree that shows when an argument changes, or `nothing` if it can't or Python can't be told."
argument_tree(@nospecialize(argument)) = try
    IS_HASHING[] = true
    argument isa Union{Number,String} ? nothing : invokelatest(to_tree, argument, false, 0)
catch
    nothing
finally
    IS_HASHING[] = false
end

"""
Call the request's function on one set of inputs, and return the tree of its answer or its error.

`other_forms` is `nothing` for the first try. Each step may define methods, which only `invokelatest`
lets the next one see.
"""
function call(request, reference, inputs, other_forms)
    request["setup"] === nothing || run_setup(reference, request["setup"])
    request["is_traced"] && start_tracing(reference)
    f = request["function"] == STEPS ? steps_player(request, reference) : invokelatest(find_function, reference, request["function"])
    forms = other_forms === nothing ? usual_forms(reference) : other_forms
    reading = Reading(reference.scope, Symbol(request["widen"]), forms, Any[])
    is_wide = reading.widen != :nothing
    args = map_any(tree -> invokelatest(from_tree, tree, reading), inputs["args"])
    kwargs = invokelatest(from_tree, inputs["kwargs"], reading)
    if !isempty(kwargs) && !isempty(request["rename"])
        kwargs = invokelatest(with_julia_keywords, f, kwargs, request["rename"])
    end
    if isempty(reading.possible_forms)  # then no other try will read the trees
        inputs["args"] = inputs["kwargs"] = nothing
        make_room_for(get(request, "bytes", 0))
    end
    arguments = Any[args..., values(kwargs)...]
    before, outward_acts = map_any(argument_tree, arguments), OUTWARD_ACTS[]
    draws = Node()
    covering(:clear)
    result = try
        if request["timed_calls"] > 0
            time_calls(f, args, kwargs, request["timed_calls"])
        else
            call_and_watch(f, args, kwargs, request, inputs, draws)
        end
    catch error
        reached = covering(:end_call)
        # A stack trace is slow, and a batch's errors are mostly meant.
        frames = length(request["calls"]) == 1 ? stacktrace(catch_backtrace()) : ()
        thrown = thrown_node(error, frames, f)
        thrown["draws"] = draws
        thrown["reached"] = reached
        is_refusal = thrown["is_refusal"] && !contains(thrown["error"], "invalid index")
        if other_forms !== nothing || is_refusal
            return thrown
        end
        return in_other_forms(request, reference, inputs, reading, thrown)
    end
    reached = covering(:end_call)  # now, since converting a value may run the user's code
    changed = changed_arguments(arguments, before, is_wide)
    is_outward = OUTWARD_ACTS[] > outward_acts
    is_void = result === nothing && isempty(changed)
    is_nothing_an_answer = is_void && invokelatest(may_return_a_value, f, args, kwargs)
    empty!(args)  # so that their memory can hold the result's tree
    empty!(arguments)
    return node(
        "value", invokelatest(to_tree, result, is_wide, 0),
        "changed", changed, "draws", draws, "reached", reached, "is_outward", is_outward,
        "is_nothing_an_answer", is_nothing_an_answer,
        "trace", request["is_traced"] ? invokelatest(trace_node) : nothing,
    )
end

"Return the forms that arguments take at first: a table is a DataFrame where the reference uses those."
usual_forms(reference) = invokelatest(isdefined, reference.scope, :DataFrames) ? Any[:frame] : Any[]

"Return the tree of an error that a call of `f` threw."
function thrown_node(@nospecialize(error), @nospecialize(frames), @nospecialize(f))
    thrown = invokelatest(explain, error, frames)
    thrown["kind"] = string(nameof(typeof(error)))
    thrown["is_refusal"] = !(nameof(typeof(error)) in NO_REFUSALS)
    thrown["is_mismatch"] = error isa MethodError && error.f === f
    thrown["expects_symbol"] = error isa TypeError && error.expected === Symbol
    return thrown
end

"Return the position, from 0, and the new tree of each argument that is no longer as `before`."
function changed_arguments(arguments, before, is_wide)
    changed = Any[]
    for position in eachindex(arguments)
        before[position] === nothing && continue
        packed(argument_tree(arguments[position])) == packed(before[position]) && continue
        push!(changed, Any[position - 1, invokelatest(to_tree, arguments[position], is_wide, 0)])
    end
    return changed
end

"Whether the compiler finds that arguments of these types may also give something other than `nothing`."
function may_return_a_value(@nospecialize(f), args, @nospecialize(kwargs))
    if !isempty(kwargs)
        f, args = Core.kwcall, Any[kwargs, f, args...]
    end
    return !all(type -> type <: Nothing, Base.return_types(f, Tuple{map_any(Core.Typeof, args)...}))
end

"Return the module in one of our files that few runs need, and load it the first time."
function load_part(name, file)
    if !invokelatest(isdefined, @__MODULE__, name)
        watching(() -> include(joinpath(@__DIR__, file)), nothing)
    end
    return invokelatest(getfield, @__MODULE__, name)
end

"The module of coverage.jl, once a request has asked which lines run."
const COVERAGE = Ref{Any}(nothing)

"Call the function of coverage.jl that has this name, or do nothing in a Julia that has not loaded it."
function covering(name, @nospecialize(args...))
    COVERAGE[] === nothing && return nothing
    return invokelatest(invokelatest(getfield, COVERAGE[], name), args...)
end

const STEPS = "<steps>"  # as in parity/library/pairs/sequences.py

function steps_player(request, reference)
    objects = load_part(:Objects, "objects.jl")
    return invokelatest(() -> objects.player(reference, request))
end

function time_calls(@nospecialize(f), args, @nospecialize(kwargs), count)
    timing = load_part(:Timing, "timing.jl")
    return invokelatest(() -> timing.time_calls(f, (args...,), kwargs, count))
end

"Try a failed call again with tables as DataFrames and tuples as indices, or the reverse."
function in_other_forms(request, reference, inputs, reading, thrown)
    for forms in (Any[], Any[:frame], Any[:index], Any[:frame, :index])
        was_tried = forms == intersect(reading.forms, reading.possible_forms)
        if was_tried || !issubset(forms, reading.possible_forms)
            continue
        end
        ISOLATION.is_on && resume(reference)
        again = call(request, reference, inputs, forms)
        haskey(again, "value") && return again
        # Another form's error counts only where the function has no method for the first form.
        if thrown["is_mismatch"] && !again["is_mismatch"]
            thrown = again
        end
    end
    return thrown
end

"Add a byte to a file as each call begins, so that Python can tell which one never ended."
function note_progress(path)
    file = original(open, path, "a")
    write(file, 0x00)
    close(file)
end

"Add an answer for each of the request's calls, until this Julia declines one."
function call_each!(answers, request, reads)
    prepare_generators(request)
    request["reload"] && delete!(LOADED, request["key"])
    for inputs in request["calls"]
        reference = enter(request)
        haskey(request, "progress") && note_progress(request["progress"])
        run() = watching(() -> call(request, reference, inputs, nothing), reads)
        reply = try
            request["widen"] == "nothing" ? run() : in_bigfloat(run, request["bits"], DTYPES[request["limits_of"]])
        finally
            leave(request, reference)
        end
        ISOLATION.has_declined && return
        push!(answers, reply)
    end
end

"Return an error's message, and the innermost line of the user's code that it came through."
function explain(error, frames)
    place = ""
    while error isa LoadError
        place, error = "$(basename(error.file)):$(error.line)", error.error
    end
    for frame in frames
        frame.func === :include_string && break  # further out are only the lines that include
        if is_users_source(string(frame.file))
            place = "$(basename(string(frame.file))):$(frame.line)"
            break
        end
    end
    return node("error", sprint(showerror, error; context=:limit => true), "place", place)
end

"Whether this request has read the file, and it is not installed code."
function is_users_source(file)
    for reads in (WATCHING[], CURRENT[] === nothing ? nothing : CURRENT[].reads, SHARED)
        reads !== nothing && haskey(reads.opened, file) && return !is_installed(file)
    end
    return false
end

"Return the reply to one request: its answers or its error, and what they came from."
function answer(request)
    CURRENT[], ISOLATION.has_declined = nothing, false
    reply, answers, reads = Node(), Any[], Reads()
    if request["covered"] !== nothing && COVERAGE[] === nothing
        COVERAGE[] = load_part(:Coverage, "coverage.jl")
        covering(:start, request["covered"])
    end
    try
        call_each!(answers, request, reads)
    catch error
        ISOLATION.has_declined || merge!(reply, invokelatest(explain, error, stacktrace(catch_backtrace())))
    end
    reference = CURRENT[]
    reply["answers"], reply["is_spent"] = answers, is_spent()
    reply["shared"] = shared_if_new()
    reply["loading"] = reference === nothing ? reads_node() : reads_node(reference.reads)
    reply["provenance"] = reference === nothing ? provenance(Any[]) : provenance(reference.named, reference.reads, reads)
    reply["outlines"] = covering(:new_outlines)
    reply["marked"] = reference === nothing ? nothing : covering(:files_read, SHARED, reference.reads, reads)
    return reply
end

"Answer the next request, and return how many bytes came and went."
function serve_one(requests, replies, answer)
    count = read(requests, Int64)
    request = read_tree(count < MANY_BYTES ? IOBuffer(read(requests, count)) : requests)
    request["bytes"] = count
    pieces = pieces_of(answer(request))
    Libc.flush_cstdio()
    flush(stderr)
    write(replies, Int64(sum(length, pieces)))
    for piece in pieces
        write(replies, piece)
    end
    flush(replies)
    return count + sum(length, pieces)
end

"Answer on the standard streams that Julia started with, which users' code must not reach."
function serve(is_isolated, answer=answer)
    requests, replies = stdin, stdout
    redirect_stdin(devnull)
    redirect_stdout(stderr)
    watch_code(require_package)
    is_isolated && start_isolating()
    write(replies, "\nparity bridge ready\n")
    while !eof(requests)
        make_room_for(serve_one(requests, replies, answer))
    end
end

ccall(:jl_generating_output, Cint, ()) == 1 && include("warming_up.jl")

end
