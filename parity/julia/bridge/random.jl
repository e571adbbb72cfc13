# Tells whether a call drew random numbers, and carries out the option `random`.

const RANDOM = Base.PkgId(Base.UUID("9a3f8284-a2c9-5f02-9a11-845980a1fd5c"), "Random")

is_sharing_loaded() = invokelatest(isdefined, @__MODULE__, :Streams)

"Load the shared stream if the request needs it. Its methods stay, so this Julia then takes no other kind."
function prepare_generators(request)
    if request["random"] != "shared"
        is_sharing_loaded() && decline()
    elseif !is_sharing_loaded()
        ISOLATION.is_requiring = true  # as a package's, these methods spoil nothing
        try
            load_part(:Streams, "random_streams.jl")
        finally
            ISOLATION.is_requiring = false
        end
    end
end

"Return the states of the default generator, and of those among the arguments."
function generator_states(arguments)
    states = generator_state()[1:4]  # the fifth moves when a task is made
    for argument in arguments
        if is_from(RANDOM, :Xoshiro, argument) || is_from(RANDOM, :MersenneTwister, argument)
            push!(states, copy(argument))
        end
    end
    return states
end

"Call `f` as the request's `random` asks. `draws` gets what it drew, even if it throws."
function call_and_watch(@nospecialize(f), args, @nospecialize(kwargs), request, inputs, draws)
    request["random"] == "distribution" && return run_series(f, args, kwargs, inputs["seed"], request)
    arguments = Any[args..., values(kwargs)...]
    is_shared = request["random"] == "shared"
    before = is_shared ? invokelatest(() -> Streams.start(inputs["seed"], arguments)) : generator_states(arguments)
    try
        return call_plainly(f, args, kwargs)
    finally
        if is_shared
            merge!(draws, invokelatest(() -> Streams.stop()))
        else
            draws["has_moved"] = generator_states(arguments) != before
        end
    end
end

call_plainly(@nospecialize(f), args, @nospecialize(kwargs)) =
    isempty(kwargs) ? invokelatest(f, args...) : invokelatest(f, args...; kwargs...)

"Return the result and the changed arguments, by position, of many runs on copies of the arguments."
function run_series(@nospecialize(f), args, @nospecialize(kwargs), seed, request)
    random, runs = Base.require(RANDOM), Any[]
    random.seed!(seed)
    is_pair = request["function"] == STEPS  # its argument is the steps, which nobody compares
    before = map_any(is_pair ? Returns(nothing) : argument_tree, Any[args..., values(kwargs)...])
    for _ in 1:request["runs"]
        copies = IdDict()
        own_args, own_kwargs = invokelatest(Base.deepcopy_internal, (args, kwargs), copies)
        for object in values(copies)
            if object isa random.AbstractRNG && !(object isa random.RandomDevice)
                invokelatest(random.seed!, object, rand(UInt64))
            end
        end
        result = invokelatest(to_tree, call_plainly(f, own_args, own_kwargs), false, 0)
        changed = changed_arguments(Any[own_args..., values(own_kwargs)...], before, false)
        push!(runs, tuple_node(result, tuple_node(map_any(pair -> tuple_node(pair...), changed)...)))
    end
    return Tree(node("type", "tuple", "items", runs))
end
