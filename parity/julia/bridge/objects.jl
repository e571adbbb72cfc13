# Runs the steps of a `pair` as one call, so that their objects live on from one to the next.
# parity/library/pairs/playing.py does the same in Python, and says what a handle is.
module Objects

Base.Experimental.@compiler_options compile=min optimize=0 infer=false
using ..ParityBridge: NO_REFUSALS, Node, Snapshots, Tree, Unpaired, argument_tree, choose, covering, inner_modules,
    is_packages_struct, is_users_struct, loose_name, map_any, node, packed, renamed_to, text_node, thrown_node, to_tree,
    with_julia_keywords

const OPERATORS = node(
    "add", +, "sub", -, "mul", *, "matmul", *, "truediv", /, "pow", ^, "neg", -, "abs", abs,
    "lt", <, "le", <=, "gt", >, "ge", >=, "len", length, "copy", copy, "deepcopy", deepcopy,
    "contains", (object, item) -> item in object,
    "call", (f, args...; kwargs...) -> f(args...; kwargs...),
    "iter", object -> applicable(iterate, object) ? collect(object) : map_any(name -> getfield(object, name), fieldnames(typeof(object))),
    "getitem", (object, key) -> key isa Int && !(object isa AbstractDict) ? object[key < 0 ? end + 1 + key : begin + key] : object[key],
)

"Stands for the result of reading or setting an attribute that only Python has."
struct Absent end

"An object whose fields are compared after each step."
mutable struct Watched
    const handle::String
    const object::Any
    snapshot::Any
    state::Vector{UInt8}
end

"The steps so far."
struct Sequence
    modules::Vector{Any}  # of the library
    rename::Node
    is_wide::Bool
    is_series::Bool  # one of many runs, of which only the results and the last states are compared
    kept::Node  # by handle, the values that have stood for it, the latest last
    watched::Vector{Any}
    candidates::Node  # by Python's name
end

"Return the function that takes the steps by their numbers, and returns what came of each."
function player(reference, request)
    modules, candidates = Any[reference.home], Node()
    for scope in modules  # it grows
        append!(modules, inner_modules(scope))
    end
    is_wide, is_series = request["widen"] != "nothing", request["random"] == "distribution"
    return steps -> play(Sequence(modules, request["rename"], is_wide, is_series, Node(), Any[], candidates), steps)
end

function play(sequence, @nospecialize(steps))
    outcomes = Any[]
    for number in 1:length(steps)
        outcome = invokelatest(run_step, sequence, string(number), steps[number], number == length(steps))
        push!(outcomes, record(outcome))
        haskey(outcome, "broken") && break
    end
    return Tree(node("type", "tuple", "items", outcomes))
end

record(fields) = node("type", "record", "items", map_any(key -> Any[key, fields[key]], sort!(collect(keys(fields)))))

"""
Return what one step gives or throws, and the arguments and objects that it changes.

In BigFloat, what it leaves alone is `nothing`: a conversion may copy there what Float64 shares.
"""
function run_step(sequence, number, step, is_last)
    outcome, changed, objects, aliases = Node(), Node(), Node(), Node()
    arguments, before = Node(), Node()
    try
        args = resolve(sequence, step["args"], "$number/args")
        kwargs = resolve(sequence, step["kwargs"], "$number/kwargs")
        if step["kind"] != "write" && !sequence.is_series
            foreach(position -> arguments["args/$(position - 1)"] = args[position], eachindex(args))
            foreach(key -> arguments["kwargs/$key"] = kwargs[key], keys(kwargs))
        end
        for (name, argument) in arguments
            is_watched = is_struct(argument) && watcher_of(sequence, argument) !== nothing
            before[name] = is_watched ? nothing : argument_tree(argument)
        end
        covering(:clear)
        result = try
            perform(sequence, step["kind"], step["name"], args, kwargs)
        finally
            covering(:end_step, number)
        end
        if !(result isa Absent)
            outcome["result"] = tree_of(result, sequence.is_wide)
            outcome["is_argument"] = !isbits(result) && any(argument -> argument === result, args)
            keep_parts!(sequence, result, "$number/result", aliases)
        end
    catch error
        thrown = thrown_node(error, nameof(typeof(error)) in NO_REFUSALS ? stacktrace(catch_backtrace()) : (), error isa MethodError ? error.f : nothing)
        outcome["thrown"] = text_node(thrown["kind"])
        if error isa Unpaired || !thrown["is_refusal"]
            outcome["broken"] = to_tree((; (Symbol(key) => value for (key, value) in thrown)...), false, 0)
        end
    end
    for (name, tree) in before
        if tree !== nothing && packed(tree) != packed(argument_tree(arguments[name]))
            changed[name] = tree_of(arguments[name], sequence.is_wide)
        elseif sequence.is_wide
            changed[name] = nothing
        end
    end
    for watched in sequence.watched
        if sequence.is_series
            objects[watched.handle] = is_last ? tree_of(watched.object, false) : nothing
        elseif (state = new_state!(watched, sequence.is_wide)) !== nothing || sequence.is_wide
            objects[watched.handle] = state
        end
    end
    for (key, fields) in ("arguments" => changed, "objects" => objects, "aliases" => aliases)
        isempty(fields) || (outcome[key] = record(fields))
    end
    return outcome
end

is_struct(@nospecialize(value)) = is_users_struct(value) || is_packages_struct(value)

"Return a value's tree. A field that has none, such as one that leads back to its owner, is marked."
function tree_of(@nospecialize(value), is_wide)
    try
        return to_tree(value, is_wide, 1)
    catch
        is_struct(value) || return text_node("<$(nameof(typeof(value)))>")
    end
    fields = Node()
    for name in propertynames(value)
        fields[string(name)] = try
            to_tree(getproperty(value, name), is_wide, 1)
        catch
            text_node("<unreadable>")
        end
    end
    return record(fields)
end

"Return the object's tree if that has changed since the last call, or else `nothing`."
function new_state!(watched, is_wide)
    watched.snapshot !== nothing && isempty(Snapshots.changes(watched.snapshot)) && return nothing
    watched.snapshot = Snapshots.snapshot_of(@__MODULE__, Any[watched.object])
    tree = tree_of(watched.object, is_wide)
    before, watched.state = watched.state, packed(tree)
    return watched.state == before ? nothing : tree
end

function watcher_of(sequence, @nospecialize(object))
    for watched in sequence.watched
        watched.object === object && return watched
    end
end

keep!(sequence, handle, @nospecialize(value)) = (push!(get!(sequence.kept, handle, Any[]), value); value)

"Give a handle to a result and to each of its members, and begin to watch those that have fields."
function keep_parts!(sequence, @nospecialize(value), handle, aliases)
    keep!(sequence, handle, value)
    if is_struct(value) || value isa Union{NamedTuple,AbstractDict}
        if (known = watcher_of(sequence, value)) === nothing
            push!(sequence.watched, Watched(handle, value, nothing, UInt8[]))
        else
            aliases[handle] = text_node(known.handle)
        end
    end
    if value isa Union{NamedTuple,AbstractDict}
        foreach(key -> keep_parts!(sequence, value[key], "$handle/$key", aliases), keys(value))
    elseif value isa Tuple || value isa AbstractVector && (is_struct(get(value, 1, 0)) || !(eltype(value) <: Union{Number,Missing,String}))
        for (position, item) in enumerate(value)
            keep_parts!(sequence, item, "$handle/$(position - 1)", aliases)
        end
    end
end

"Return an argument with Julia's own value in place of each mark, and keep its other parts."
function resolve(sequence, @nospecialize(value), handle)
    inner(key, @nospecialize(item)) = resolve(sequence, item, "$handle/$key")
    if value isa NamedTuple && haskey(value, Symbol("<kept>"))
        return kept_value(sequence, value)
    elseif value isa NamedTuple
        value = NamedTuple{keys(value)}((map_any(key -> inner(key, value[key]), keys(value))...,))
    elseif value isa Tuple
        value = (map_any(position -> inner(position - 1, value[position]), eachindex(value))...,)
    elseif value isa Vector && !(eltype(value) <: Union{Number,Missing,String}) && !isempty(value)
        value = map(identity, map_any(position -> inner(position - 1, value[position]), eachindex(value)))
    elseif value isa Dict && !(valtype(value) <: Union{Number,String}) && !isempty(value)
        value = Dict(zip(keys(value), map(identity, map_any(key -> inner(key, value[key]), keys(value)))))
    end
    return keep!(sequence, handle, value)
end

"Return what a mark stands for. An array is the earlier one itself only if that still has its values."
function kept_value(sequence, @nospecialize(mark))
    handle = mark[1]
    if haskey(mark, :value)
        earlier = last(get(sequence.kept, handle, Any[nothing]))
        is_same = typeof(earlier) === typeof(mark.value) && isequal(earlier, mark.value)
        return is_same ? earlier : keep!(sequence, handle, mark.value)
    end
    haskey(sequence.kept, handle) && return last(sequence.kept[handle])
    startswith(handle, "library/") && return find_function(sequence, last(split(handle, ('/', '.'))), nothing)
    throw(Unpaired("it has no counterpart of the Python object that step $(first(split(handle, '/'))) gave"))
end

"Do what a step of this kind does, and return its result."
function perform(sequence, kind, path, @nospecialize(args), @nospecialize(kwargs))
    name = String(last(split(path, '.')))
    kind == "operator" && return OPERATORS[name](args...; kwargs...)
    kind == "write" && return foreach(change -> overwrite!(sequence, change...), args)
    kind == "constant" && return read_constant(sequence, name)
    if kind != "function" && isempty(kwargs) && (kind != "method" || length(args) == 1 && !has_function(sequence, name, args))
        field = choose(sequence.rename, name, propertynames(args[1]))
        field === nothing || return kind == "set" ? (setproperty!(args[1], field, args[2]); nothing) : getproperty(args[1], field)
    end
    if kind == "set"
        has_function(sequence, "set_$name", args) || return Absent()
        find_function(sequence, "set_$name", args)(args...)
        return nothing
    end
    kind == "get" && !has_function(sequence, name, args) && return Absent()
    f = find_function(sequence, name, args)
    isempty(kwargs) && return f(args...)
    named, keywords = split_off_positional(f, args, with_julia_keywords(f, kwargs, sequence.rename), sequence.rename)
    return f(args..., named...; keywords...)
end

"Return the values that Python passes by name and `f` takes by position after `args`, and the other keywords."
function split_off_positional(@nospecialize(f), @nospecialize(args), @nospecialize(kwargs), rename)
    for method in sort(collect(methods(f)); by=method -> -method.nargs)
        further = Base.method_argnames(method)[length(args)+2:end]
        pairs = filter(pair -> last(pair) !== nothing, map_any(key -> key => choose(rename, key, further), keys(kwargs)))
        !isempty(further) && length(pairs) == length(further) || continue
        moved = map_any(first, sort!(pairs; by=pair -> findfirst(==(last(pair)), further)))
        named = map_any(key -> kwargs[key], moved)
        is_keyword = any(other -> issubset(moved, Base.kwarg_decl(other)), methods(f))
        if !is_keyword && applicable(f, args..., named...)
            return named, Base.structdiff(kwargs, NamedTuple{(moved...,)})
        end
    end
    return (), kwargs
end

"Change in place each array or Dict that has stood for these handles, as the test changed Python's."
function overwrite!(sequence, @nospecialize(handles), @nospecialize(contents))
    for handle in handles, target in get(sequence.kept, handle, ())
        if target isa AbstractDict
            merge!(empty!(target), contents)
        elseif target isa Vector
            copyto!(resize!(target, length(contents)), contents)
        elseif target isa Union{Array,SubArray} && length(target) == length(contents)
            copyto!(target, contents)
        end
    end
end

function read_constant(sequence, name)
    found = choose(sequence.rename, name, own_names(sequence))
    found === nothing && return Absent()
    value = first(own_values(sequence, found))
    return value isa Base.RefValue ? value[] : value
end

own_names(sequence) = unique(reduce(vcat, map_any(scope -> names(scope; all=true), sequence.modules)))
own_values(sequence, name) = values_named(filter(scope -> name in names(scope; all=true), sequence.modules), name)
values_named(modules, name) = map_any(scope -> getfield(scope, name), filter(scope -> isdefined(scope, name), modules))

"Return the library's functions and types that a name may stand for, and those that it extends."
candidates(sequence, name) = get!(sequence.candidates, name) do
    found, key = Dict{Symbol,Any}(), loose_name(name)
    spelled = Any[renamed_to(name, sequence.rename)..., Symbol(name), Symbol(name, '!')]
    for own in own_names(sequence)
        (own in spelled || !startswith(string(own), '#') && loose_name(own) == key) || continue
        foreach(value -> value isa Base.Callable && get!(found, own, value), own_values(sequence, own))
    end
    for other in spelled, value in values_named(Any[sequence.modules..., values(Base.loaded_modules)...], other)
        if !haskey(found, other) && value isa Base.Callable && any(method -> method.module in sequence.modules, methods(value))
            found[other] = value
        end
    end
    return found
end

function has_function(sequence, name, @nospecialize(args))
    return any(f -> applicable(f, args...), values(candidates(sequence, name)))
end

"Return the function for a name of Python's. Those that take `args` come first."
function find_function(sequence, name, @nospecialize(args))
    found = candidates(sequence, name)
    offered = sort!(collect(keys(found)))
    chosen = args === nothing ? nothing : choose(sequence.rename, name, offered, other -> applicable(found[other], args...))
    chosen = chosen === nothing ? choose(sequence.rename, name, offered) : chosen
    chosen === nothing && throw(Unpaired("it has no function that pairs with Python's $name; name one with rename="))
    return found[chosen]
end

end
