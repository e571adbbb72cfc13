# Dates, times and durations, as the ticks that NumPy counts.

const DATES = Base.PkgId(Base.UUID("ade2ca70-3891-5945-98fb-dc099432e06a"), "Dates")
const TIME_TYPES = (
    "datetime64[D]" => :Date, "datetime64[ms]" => :DateTime,
    "timedelta64[Y]" => :Year, "timedelta64[M]" => :Month, "timedelta64[W]" => :Week,
    "timedelta64[D]" => :Day, "timedelta64[h]" => :Hour, "timedelta64[m]" => :Minute,
    "timedelta64[s]" => :Second, "timedelta64[ms]" => :Millisecond,
    "timedelta64[us]" => :Microsecond, "timedelta64[ns]" => :Nanosecond,
)

"Return the dates or durations that NumPy counts as these ticks."
function times_from_ticks(Dates, dtype, ticks)
    T = getfield(Dates, Dict(TIME_TYPES)[dtype])
    from = T === Dates.Date ? count -> T(1970) + Dates.Day(count) :
           T === Dates.DateTime ? count -> T(1970) + Dates.Millisecond(count) : T
    ticks isa Array || return from(ticks)
    times = similar(ticks, Missing <: eltype(ticks) ? Union{Missing,T} : T)
    return map!(count -> ismissing(count) ? missing : from(count), times, ticks)
end

"Return the Time that Python's `isoformat` wrote."
time_from_text(Dates, text) =
    Dates.Time(first(text, 8)) + Dates.Microsecond(length(text) > 8 ? parse(Int, text[10:end]) : 0)

"Return the tree of a moment, a duration or an array of them, and `nothing` for any other value."
function ticks_node(@nospecialize(value), inner)
    (Dates = loaded(DATES)) === nothing && return nothing
    T = value isa Array ? nonmissingtype(eltype(value)) : typeof(value)
    if value isa Dates.Time
        Dates.nanosecond(value) == 0 || return text_node(value)  # finer than Python's
        return node("type", "time", "value", string(value))
    end
    if value isa Dates.CompoundPeriod && all(part -> part isa Dates.FixedPeriod, value.periods)
        return inner(Dates.Nanosecond(sum(Dates.tons, value.periods; init=0)))
    end
    for (dtype, name) in TIME_TYPES
        T === getfield(Dates, name) || continue
        count(time) = ismissing(time) ? missing : Dates.value(T <: Dates.Period ? time : time - T(1970))
        ticks = value isa Array ? map!(count, similar(value, Union{Missing,Int64}), value) : count(value)
        return node("type", "ticks", "dtype", dtype, "ticks", inner(ticks))
    end
    return nothing
end
