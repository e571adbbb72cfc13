# What a rewritten library calls as it runs. It keeps the calls that do something new.
#
# A call's features are the ways that its branches went, and how near its comparisons were. Those of
# the first few functions that it calls count too, since a limit is often passed to a helper.
module Catching

Base.Experimental.@compiler_options optimize=1
using ..ParityAudit: OUTWARD_ACTS

"One method of the library."
mutable struct Definition
    const name::Any  # as it is written
    const file::String
    const line::Int
    const parameters::Vector{Any}  # name, type, whether it is a keyword, and whether it has a default
    path::String  # of its function, once the library has loaded
    entered::Int  # since the last request, with arguments that may change
    entered_first::Int  # since then, as the outermost call
end

Definition(name, file, line) = Definition(name, file, line, Any[], "", 0, 0)

"One call that is running."
mutable struct Frame
    const definition::Definition
    const defaults::Vector{String}  # the parameters that were not passed
    const rank::Int  # among the calls that its caller has made
    const features::Set{Int}  # to be called at all counts as a branch
    const acts::Int  # files written and processes started, as it began
    inputs::Any  # the arguments and keywords; `nothing` if they may have changed since
    calls::Int
    is_in_last_turn::Bool
end

"Thrown into a varied call that runs far longer than a user would wait for."
struct TooLong <: Exception end

@enum Feature WENT_ONE_WAY WENT_OTHER_WAY BELOW ABOVE JUST_BELOW JUST_ABOVE EQUAL RETURNS_BESIDE

const NEAR = 1e-4
const MOST_RANKS, MOST_COPIES, MOST_WATCHED, MOST_INNER_CALLS = 6, 30, 100, 200
const MOST_INPUTS, MOST_SITES = 32, 10^6
const INNER_CALLS = Ref(0)
"How deep the running call is within one that is not watched."
const UNWATCHED = Ref(0)
"Rewritten code holds only a position in this, or it would count among the library's own state."
const DEFINITIONS = Definition[]
const STACK = Frame[]
const DEFAULTS = Pair{Definition,String}[]
"The first difference between the operands of each comparison, for the outermost call."
const GAPS = Dict{Int,Float64}()
"Whether the running call has compared NaN with a number, as code that expects NaN doesn't."
const HAS_COMPARED_NAN = Ref(false)
const TICKS, MOST_TICKS = Ref(0), Ref(typemax(Int))
"Called with each frame as it ends, and to copy arguments that may change. Both are set by serving.jl."
const ON_LEAVE, COPY = Ref{Any}(nothing), Ref{Any}(nothing)

tick() = (TICKS[] += 1) > MOST_TICKS[] ? throw(TooLong()) : nothing

defaulted(number, name, value) = (push!(DEFAULTS, DEFINITIONS[number] => name); value)

"Where the running call first built an exception outside a `throw`."
const BUILT = Ref("")
built(place, value) = (value isa Exception && isempty(BUILT[]) && (BUILT[] = place); value)

is_fixed(@nospecialize(value)) =
    value isa Pair ? is_fixed(value.second) : isbits(value) || value isa Union{String,Symbol}

"Count an outermost call. Of a driver's thousands, ever fewer are watched, which keeps it quick."
function is_passed_over(definition::Definition)
    count = definition.entered_first += 1
    return count > MOST_WATCHED && count % (prevpow(2, count) ÷ 8) != 0
end

"Whether to leave a call unwatched. So are those that a long call makes after its first few hundred."
function skips(number::Int)
    tick()
    if UNWATCHED[] == 0
        isempty(STACK) && (INNER_CALLS[] = 0)
        is_skipped = isempty(STACK) ? is_passed_over(DEFINITIONS[number]) : (INNER_CALLS[] += 1) > MOST_INNER_CALLS
        is_skipped || return false
    end
    UNWATCHED[] += 1
    isempty(DEFAULTS) || empty!(DEFAULTS)
    return true
end

"Begin a call, and return its frame."
@noinline function enter(number::Int, args::Vector{Any}, kwargs::Vector{Any})
    definition = DEFINITIONS[number]
    defaults = String[name for (owner, name) in DEFAULTS if owner === definition]
    filter!(default -> default.first !== definition, DEFAULTS)
    rank = isempty(STACK) ? 0 : (last(STACK).calls += 1)
    frame = Frame(definition, defaults, rank, Set{Int}(feature_at(0, WENT_ONE_WAY)), OUTWARD_ACTS[], nothing, 0, false)
    if all(is_fixed, args) && all(is_fixed, kwargs)
        frame.inputs = (args, kwargs)
    elseif COPY[] !== nothing && (definition.entered += 1) <= MOST_COPIES
        frame.inputs = invokelatest(COPY[], args, kwargs)
    end
    push!(STACK, frame)
    return frame
end

leave(::Nothing) = (UNWATCHED[] -= 1; nothing)

@noinline function leave(frame::Frame)
    filter!(other -> other !== frame, STACK)
    ON_LEAVE[] === nothing || invokelatest(ON_LEAVE[], frame)
    return nothing
end

place_of(site, rank) = site * 8 + rank
feature_at(place, feature) = place * 8 + Int(feature)
is_own_branch(feature) = feature % 8 <= Int(WENT_OTHER_WAY) && feature ÷ 8 % 8 == 0

"Add a feature to the running call and to its caller, and note the gap of a comparison."
@noinline function note(site::Int, feature::Feature, gap::Float64)
    isempty(STACK) && return
    frame, depth = last(STACK), length(STACK)
    push!(frame.features, feature_at(place_of(site, 0), feature))
    frame.rank > MOST_RANKS && return
    place = place_of(site, frame.rank)
    depth > 1 && push!(STACK[depth-1].features, feature_at(place, feature))
    depth <= 2 && isfinite(gap) && get!(GAPS, place, gap)
    return
end

note_turn(is_last) = UNWATCHED[] == 0 && !isempty(STACK) && (last(STACK).is_in_last_turn = is_last)

"Note which way a branch goes. In a loop's last turn it counts apart, since a port may stop one short."
function branch(site, condition)
    tick()
    if UNWATCHED[] == 0 && !isempty(STACK)
        own_site = last(STACK).is_in_last_turn ? site + MOST_SITES : site
        note(own_site, condition === true ? WENT_ONE_WAY : WENT_OTHER_WAY, NaN)
    end
    return condition
end

"The site of the comparison that goes the other way on a tie, as `<` does against `<=`."
const REVERSED_TIE = Ref(0)

@inline function compared(site, compare::F, left, right) where {F}
    outcome = compare(left, right)
    if UNWATCHED[] == 0 && left isa Union{Int,Float64} && right isa Union{Int,Float64}
        note_gap(site, Float64(left), Float64(right), left isa Int && right isa Int)
        outcome isa Bool && site == REVERSED_TIE[] && left == right && return !outcome
    end
    return outcome
end

"Whether the library's code gets a large number where it writes `Inf` or `NaN`."
const ARE_SPECIALS_FINITE = Ref(false)

written(value) = ARE_SPECIALS_FINITE[] && value isa Float64 && !isfinite(value) ? 1e300 : value

function clamped(low_site, high_site, clamp::F, value, low, high) where {F}
    compared(low_site, Returns(nothing), value, low)
    compared(high_site, Returns(nothing), value, high)
    return clamp(value, low, high)
end

"Return a number that is about to be rounded. Ways of rounding part at 0.5."
beside_a_tie(site, value) = (compared(site, Returns(nothing), value, 0.5); value)

function sought(sites, is_in, value, choices)
    for (site, choice) in zip(sites, choices)
        UNWATCHED[] == 0 && isequal(value, choice) && note(site, EQUAL, NaN)
    end
    return is_in(value, choices)
end

@noinline function note_gap(site::Int, left::Float64, right::Float64, are_whole::Bool)
    gap = left - right
    left == right && return note(site, EQUAL, gap)
    HAS_COMPARED_NAN[] |= isnan(gap)
    isfinite(gap) || return
    size = iszero(left) || iszero(right) ? 1.0 : max(abs(left), abs(right))
    is_near = abs(gap) <= (are_whole ? 1.0 : NEAR * size)
    note(site, gap < 0 ? (is_near ? JUST_BELOW : BELOW) : (is_near ? JUST_ABOVE : ABOVE), gap)
end

"How often each feature has been kept, by state and function."
const SEEN = Dict{Tuple{UInt,String},Dict{Int,Int}}()

seen_in(state::UInt, path::String) = get!(Dict{Int,Int}, SEEN, (state, path))

"Count the frame's features if one is new, and say whether it is. A branch is wanted twice."
function is_new!(seen::Dict{Int,Int}, frame::Frame)
    wanted(feature) = is_own_branch(feature) ? 2 : 1
    any(feature -> get(seen, feature, 0) < wanted(feature), frame.features) || return false
    foreach(feature -> seen[feature] = get(seen, feature, 0) + 1, frame.features)
    return true
end

"Count the comparisons that a call has come beside and still returned, and say whether one is new."
function returns_beside_new!(seen::Dict{Int,Int}, frame::Frame)
    count = length(seen)
    for feature in frame.features
        if feature % 8 in Int.((JUST_BELOW, JUST_ABOVE, EQUAL))
            seen[feature_at(feature ÷ 8, RETURNS_BESIDE)] = 1
        end
    end
    return length(seen) > count
end

"Count the frame's ties for whose site `decides_result` holds, and say whether one is new."
function shows_new_tie!(decides_result, seen::Dict{Int,Int}, frame::Frame)
    count = length(seen)
    for feature in frame.features
        site, rank = divrem(feature ÷ 8, 8)
        shown = feature_at(place_of(site + 2 * MOST_SITES, rank), EQUAL)
        if feature % 8 == Int(EQUAL) && !haskey(seen, shown) && decides_result(site)
            seen[shown] = 1
        end
    end
    return length(seen) > count
end

"""
Count the pairs of a branch and an input that is not 0, and say whether one is new.

A 0 hides a fault in the term that it stands in. `is_zero` has a flag for each float among the inputs.
"""
function shows_new_term!(seen::Dict{Int,Int}, frame::Frame, is_zero::Vector{Bool})
    count = length(seen)
    for feature in frame.features, position in eachindex(is_zero)
        if is_own_branch(feature) && !is_zero[position]
            seen[-(feature * MOST_INPUTS + position)] = 1  # negative, so that it is no feature
        end
    end
    return length(seen) > count
end

"Return the place and the gap of each comparison beside which a call is still wanted."
function open_gaps(seen::Dict{Int,Int})
    gaps = Any[]
    for (place, gap) in GAPS
        is_closed = all(feature -> haskey(seen, feature_at(place, feature)), (JUST_BELOW, JUST_ABOVE, EQUAL, RETURNS_BESIDE))
        is_closed || push!(gaps, Any[place, gap])
    end
    return gaps
end

end
