# Times a function in a compiled loop, since the bridge itself is interpreted.
module Timing

Base.Experimental.@compiler_options optimize=2 infer=true
eval(Expr(:meta, :compile, 1))  # compile=yes, which that macro does not take

"Return the seconds that it takes to call `f` on every copy of the arguments."
function seconds_for(f::F, copies) where {F}
    started = time_ns()
    for (args, kwargs) in copies
        Base.donotdelete(f(args...; kwargs...))
    end
    return (time_ns() - started) / 1e9
end

do_nothing(args...; kwargs...) = nothing

"Return the seconds for one of `count` calls on fresh arguments, and for the loop alone."
function time_calls(f, args, kwargs, count)
    copies = [(map(deepcopy, args), map(deepcopy, kwargs)) for _ in 1:count]
    floor = seconds_for(do_nothing, copies)
    return Any[seconds_for(f, copies) / count, floor / count]
end

end
