using GLM

const DATA = Ref{Any}()

keep(x, y) = (DATA[] = (; x, y); nothing)

function work(data)
    estimates, errors, ts, ps = coeftable(lm(@formula(y ~ x), data)).cols
    return (estimates[2], estimates[1], errors[2], ts[2], ps[2])
end

function timed()
    seconds = @elapsed values = work(DATA[])
    return (; seconds, values)
end
