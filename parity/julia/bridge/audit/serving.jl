# A Julia that runs a rewritten copy of a library, to find inputs for an audit. No answer comes from it.
# parity/library/audit/scout.py is the other end.
module ParityAudit

Base.Experimental.@compiler_options optimize=0

using Main.ParityBridge: ParityBridge, Node, OUTWARD_ACTS, RANDOM_PACKAGE, Reading, Reads, Snapshots, TYPE_KEY, VALUE_KEY,
    dict_node, explain, from_tree, generator_state, is_from, map_any, node, note_progress, packed, reads_node, record_node,
    set_generator_state, text_node, to_tree, watching

# An audit makes a hundred thousand calls, so here all of the bridge is worth compiling.
ParityBridge.set_compiling(true)

include("../tracing.jl")
include("catching.jl")
include("rewriting.jl")
include("portable.jl")

const SCOPE = Core.eval(Main, :(module Library end))
const OUTER_QUOTA, INNER_QUOTA, MOST_SETTINGS = 25, 10, 4

"What is known of the library, and of the request that is being answered."
Base.@kwdef mutable struct Progress
    file::String = ""  # the library's own, or its package's entry
    owner::Module = SCOPE
    fresh::Any = nothing  # a snapshot of its globals as it loaded
    latest::Any = nothing  # the same after a driver's last call, while a driver runs
    state::Vector{Any} = Any[]  # the calls that have set those globals
    state_key::UInt = 0
    kept::Vector{Any} = Any[]
    outermost::Any = nothing
    is_guessing::Bool = false  # then the call may be nonsense, and nothing of it is kept
    known::Set{UInt} = Set{UInt}()  # the calls that were kept
    counts::Dict{Any,Int} = Dict{Any,Int}()
    obstacles::Node = Node()  # why a function's calls can't be kept
    outward::Set{String} = Set{String}()  # the functions that wrote a file or started a process
    errors::Vector{Any} = Any[]
end

const NOW = Progress()

"Load a rewritten copy of a package, in the place of the package itself."
function load_package(name)
    id = Base.identify_package(name)
    file = id === nothing ? nothing : Base.locate_package(id)
    file === nothing && error("Package $name not found")
    uuid = id.uuid === nothing ? (UInt64(0), UInt64(0)) : convert(NTuple{2,UInt64}, id.uuid)
    ccall(:jl_set_module_uuid, Cvoid, (Any, NTuple{2,UInt64}), Base.__toplevel__, uuid)
    get!(Base.PkgOrigin, Base.pkgorigins, id).path = file
    Rewriting.include_library(Base.__toplevel__, file)
    Core.eval(SCOPE, :(using $(Symbol(name))))
    NOW.file, NOW.owner = realpath(file), Base.root_module(id)
end

"Load the library, and return its functions, its types and the choices that it looks for."
function load(request)
    if request["is_file"]
        push!(Rewriting.MODULES, SCOPE)
        Rewriting.include_library(SCOPE, request["source"])
        NOW.file = realpath(request["source"])
    else
        load_package(request["source"])
    end
    Core.eval(SCOPE, Meta.parseall(request["setup"]))
    NOW.fresh = invokelatest(Snapshots.snapshot_of, NOW.owner)
    return invokelatest(survey)
end

function path_of(@nospecialize(named))
    name = Base.isidentifier(nameof(named)) && !Base.isoperator(nameof(named)) ? string(nameof(named)) : repr(nameof(named))
    home = source_name(parentmodule(named))
    return isempty(home) ? name : "$home.$name"
end

"Return the function or the type that a definition adds a method to, or `nothing`."
function owner_of(definition)
    for scope in Rewriting.MODULES
        named = try
            Core.eval(scope, definition.name)
        catch
            continue
        end
        named isa Union{Function,Type} || continue
        is_here(method) = method.line == definition.line && string(method.file) == definition.file
        any(is_here, methods(named)) && return named
    end
    return nothing
end

function survey()
    functions, types = Any[], Any[]
    for definition in Catching.DEFINITIONS
        (named = owner_of(definition)) === nothing && continue
        definition.path = path_of(named)
        push!(functions, Any[definition.path, definition.file, definition.line, definition.parameters])
    end
    for scope in Rewriting.MODULES, name in names(scope; all=true)
        T = isdefined(scope, name) ? getfield(scope, name) : nothing
        T isa Union{DataType,UnionAll} && Base.isidentifier(name) && !(T <: Function) || continue
        Base.unwrap_unionall(T) isa DataType && !isabstracttype(T) && parentmodule(T) === scope || continue
        push!(types, Any[path_of(T), T <: Enum, map_any(string, T <: Enum ? instances(T) : fieldnames(T))])
    end
    choices = map_any(choice -> portable(choice, Ref(1)), unique(Rewriting.CHOICES))
    return node("functions", functions, "types", types, "choices", choices, "file", NOW.file)
end

"Return a frame's call as a tree, or `nothing` if it has no form."
function call_node(frame)
    inputs = frame.inputs isa Tuple ? portable_inputs(frame.inputs...) : frame.inputs
    if inputs isa NoForm
        NOW.obstacles[frame.definition.path] = inputs.reason
    end
    inputs isa Node || return nothing
    names = map_any(first, frame.definition.parameters)
    return merge(inputs, node("path", frame.definition.path, "names", names, "defaults", frame.defaults))
end

count!(@nospecialize(key)) = NOW.counts[key] = get(NOW.counts, key, 0) + 1

"Keep a call that has just ended if it did something new, or is among its function's first."
function on_leave(frame::Catching.Frame)
    path, is_outer = frame.definition.path, isempty(Catching.STACK)
    OUTWARD_ACTS[] == frame.acts || push!(NOW.outward, path)
    if is_outer
        NOW.outermost = frame
        NOW.latest === nothing && return  # a varied call, which `try_call` looks at
    end
    (frame.inputs === nothing || isempty(path) || NOW.is_guessing) && return
    key = (NOW.state_key, path, is_outer)
    has_room = get(NOW.counts, key, 0) < (is_outer ? OUTER_QUOTA : INNER_QUOTA)
    if Catching.is_new!(Catching.seen_in(NOW.state_key, path), frame) || has_room
        keep(frame) && count!(key)
    end
    is_outer && follow_state(frame)
end

"Add a frame's call to the reply, and return whether it was not known yet."
function keep(frame)
    (call = call_node(frame)) === nothing && return false
    identity = hash(String(packed(call)), NOW.state_key)
    identity in NOW.known && return false
    push!(NOW.known, identity)
    push!(NOW.kept, merge(call, node("state", copy(NOW.state))))
    return true
end

"If a driver's call has changed the library's globals, have it run before the calls that follow."
function follow_state(frame)
    Snapshots.is_current(NOW.latest) && return
    NOW.latest = Snapshots.snapshot_of(NOW.owner)
    (call = call_node(frame)) === nothing && return
    # A function that changes them in ever new ways is filling a cache.
    count!(packed(call)) == 1 && count!(call["path"])
    NOW.counts[call["path"]] > MOST_SETTINGS && return
    set_state(push!(filter(earlier -> earlier["path"] != call["path"], NOW.state), call))
end

function set_state(calls)
    NOW.state = calls
    foreach(definition -> definition.entered_first = 0, Catching.DEFINITIONS)
    NOW.state_key = hash(map_any(call -> String(packed(Any[call["path"], call["args"]])), calls))
end

"Put the library's globals and the generator back, and begin to watch calls."
function begin_afresh()
    Snapshots.restore!(NOW.fresh)
    set_generator_state(UInt64[0x9e3779b97f4a7c15 * UInt64(word) for word in 1:5])
    empty!(Catching.STACK), empty!(Catching.DEFAULTS), empty!(Catching.GAPS)
    foreach(definition -> definition.entered = definition.entered_first = 0, Catching.DEFINITIONS)
    Catching.TICKS[], Catching.MOST_TICKS[], Catching.UNWATCHED[] = 0, typemax(Int), 0
    Catching.ON_LEAVE[], Catching.COPY[], Catching.BUILT[] = on_leave, portable_inputs, ""
end

"Run a driver's file. Where it includes the library, it gets the rewritten copy."
function include_driver(scope, path)
    file = abspath(dirname(Base.source_path("")), path)
    if !isfile(file) || realpath(file) != NOW.file
        return Base.include(code -> Expr(:call, run_statement, scope, QuoteNode(with_includes(code))), scope, file)
    end
    for name in names(SCOPE; all=true, usings=true)
        is_own = Base.isidentifier(name) && isdefined(SCOPE, name) && !isdefined(scope, name)
        is_own && Core.eval(scope, :(const $name = $(QuoteNode(getfield(SCOPE, name)))))
    end
end

function with_includes(@nospecialize(code))
    Rewriting.is_include(code) && return Expr(:call, include_driver, Rewriting.this_module(), code.args[2])
    return code isa Expr && code.head != :quote ? Expr(code.head, map_any(with_includes, code.args)...) : code
end

"Run one statement of a driver. A failing test is no error, since rewritten code fails those of allocations."
function run_statement(scope, @nospecialize(code))
    try
        Core.eval(scope, code)
    catch error
        if !(nameof(typeof(error)) in (:TestSetException, :FallbackTestSetException))
            push!(NOW.errors, invokelatest(explain, error, ())["error"])
        end
    end
end

"Run a driver, and return the files that it read and its errors."
function drive(request)
    begin_afresh()
    set_state(Any[])
    NOW.latest, NOW.errors, NOW.is_guessing, reads = NOW.fresh, Any[], false, Reads()
    scope = Core.eval(Main, :(module $(gensym("Driver")) end))
    try
        cd(() -> watching(() -> include_driver(scope, request["file"]), reads), request["folder"])
    catch error
        push!(NOW.errors, invokelatest(explain, error, ())["error"])
    end
    NOW.latest = nothing
    return node("errors", NOW.errors, "read", collect(keys(reads_node(reads)["opened"])))
end

const FUNCTIONS = Node()

"Return a function that makes the call of a tree, and the arguments that it will pass."
function prepared(call)
    reading = Reading(SCOPE, :nothing, Any[], Any[])
    f = get!(() -> Core.eval(SCOPE, Meta.parse(call["path"])), FUNCTIONS, call["path"])
    args = map_any(tree -> from_tree(tree, reading), call["args"])
    kwargs = map_any(keyword -> Symbol(keyword[1]) => from_tree(keyword[2], reading), call["kwargs"])
    return () -> f(args...; kwargs...), args
end

"Make one call, and return how it ended, whether it did something new, and the objects that it left."
function try_call(call)
    begin_afresh()
    set_state(call["state"])
    Catching.ON_LEAVE[], NOW.outermost, NOW.is_guessing = nothing, nothing, call["purpose"] == "guess"
    undrawn = generator_state()
    ending, objects, sets_state, is_zero = "returns", Any[], false, Bool[]
    try
        foreach(setting -> first(prepared(setting))(), call["state"])
        empty!(Catching.GAPS)
        run, args = prepared(call)
        inputs = floats_in(args)
        Catching.ON_LEAVE[], Catching.TICKS[], Catching.MOST_TICKS[] = on_leave, 0, call["most_ticks"]
        Catching.HAS_COMPARED_NAN[] = false
        result = run()
        if !(result isa Union{Float64,Array{Float64}} && any(isnan, result))
            is_zero = Bool[iszero(input) for input in first(inputs, Catching.MOST_INPUTS)]
        end
        if !isbits(result) && Base.summarysize(result) > call["most_bytes"]
            ending = "too large a result"
        end
        sets_state = result === nothing && isempty(call["state"]) && !Snapshots.is_current(NOW.fresh)
        objects = library_objects(Any[result, filter(ismutable, args)...])
    catch error
        is_misuse = error isa Union{Catching.TooLong,MethodError,TypeError,UndefKeywordError,OutOfMemoryError,StackOverflowError}
        ending = is_misuse || NOW.outermost === nothing ? string(nameof(typeof(error))) : "throws"
    end
    Catching.MOST_TICKS[] = typemax(Int)
    if Catching.HAS_COMPARED_NAN[] && !call["is_driven"]
        ending = "it compares NaN"
    end
    frame, seen = NOW.outermost, NOW.is_guessing ? Dict{Int,Int}() : Catching.seen_in(NOW.state_key, call["path"])
    is_usable = ending in ("returns", "throws") && frame !== nothing
    is_new = is_usable && Catching.is_new!(seen, frame)
    # Where a later check refuses the call anyway, a wrong limit doesn't show.
    is_new |= is_usable && ending == "returns" && Catching.returns_beside_new!(seen, frame)
    is_new |= is_usable && ending == "returns" && Catching.shows_new_term!(seen, frame, is_zero)
    outcome = node(
        "ending", ending, "sets_state", sets_state, "draws", generator_state() != undrawn,
        "is_new", is_new, "gaps", Catching.open_gaps(seen),
        "objects", objects, "unthrown", ending == "returns" ? Catching.BUILT[] : "",
        "call", is_usable && call["purpose"] != "search" ? call_node(frame) : nothing, "gives_special", false,
    )
    if is_usable && !call["is_driven"] && !(call["path"] in NOW.outward)
        decides_result(site) = result_of(call; reversed_tie=site) != result_of(call)
        outcome["is_new"] |= Catching.shows_new_tie!(decides_result, seen, frame)
        outcome["gives_special"] = call["purpose"] == "describe" && result_of(call; are_specials_finite=true) != result_of(call)
    end
    return outcome
end

"Return the bytes of what a call gives under one of Catching's experiments, or `nothing` if it throws."
function result_of(call; reversed_tie=0, are_specials_finite=false)
    begin_afresh()
    Catching.ON_LEAVE[] = Catching.COPY[] = nothing
    try
        foreach(setting -> first(prepared(setting))(), call["state"])
        run, args = prepared(call)
        Catching.REVERSED_TIE[], Catching.ARE_SPECIALS_FINITE[] = reversed_tie, are_specials_finite
        Catching.MOST_TICKS[] = Catching.TICKS[] + call["most_ticks"]
        return packed(map_any(ParityBridge.argument_tree, Any[Any[run()], args...]))
    catch
        return nothing
    finally
        Catching.REVERSED_TIE[], Catching.ARE_SPECIALS_FINITE[], Catching.MOST_TICKS[] = 0, false, typemax(Int)
    end
end

"Return the floats among these arguments, and among the fields of those that are structs."
function floats_in(args)
    floats = Float64[]
    for argument in args
        argument isa Float64 && push!(floats, argument)
        for position in 1:nfields(argument)
            field = Snapshots.field(argument, position)
            field isa Float64 && push!(floats, field)
        end
    end
    return floats
end

"Return the trees of the library's structs among these values."
function library_objects(values)
    objects = filter(value -> isstructtype(typeof(value)) && is_librarys(typeof(value)), values)
    inputs = portable_inputs(objects, Any[])
    return inputs isa Node ? inputs["args"] : Any[]
end

function try_calls(request)
    outcomes = Any[]
    for call in request["calls"]
        haskey(request, "progress") && note_progress(request["progress"])
        push!(outcomes, invokelatest(try_call, call))
    end
    return node("outcomes", outcomes)
end

"Return the reply to one request, with the calls that were kept meanwhile."
function answer(request)
    NOW.kept = Any[]
    reply = try
        invokelatest(getfield(@__MODULE__, Symbol(request["kind"])), request)
    catch error
        invokelatest(explain, error, ())
    end
    return merge(reply, node("kept", NOW.kept, "obstacles", NOW.obstacles, "outward", collect(NOW.outward)))
end

function serve()
    ParityBridge.watch_files()
    invokelatest(ParityBridge.serve, false, answer)
end

end
