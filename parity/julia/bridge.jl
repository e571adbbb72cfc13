# Loads a file into a module of its own, and calls a function in it. Bytes in, bytes out, with
# no package but those that the values or the user's code bring.
module ParityBridge

# This code runs a few times, so compiling it would cost more than it saves.
Base.Experimental.@compiler_options compile=min optimize=0 infer=false

include("wire.jl")
include("arguments.jl")
include("results.jl")
include("provenance.jl")

struct Reference
    scope::Module
    sources::Sources
end

const LOADED = Dict{String,Any}()
const CURRENT = Ref{Any}(nothing)
"Code loaded into Main or a package stays for every later call, whichever file asked for it."
const SHARED = Sources()

function sources_for(scope)
    while scope !== CURRENT[].scope && nameof(scope) !== :__anon__  # evalfile's module
        parentmodule(scope) === scope && return SHARED
        scope = parentmodule(scope)
    end
    return CURRENT[].sources
end

"Whether a call could leave something behind in this module, such as a cache or a counter."
function has_state(scope)
    for name in names(scope; all=true)
        (startswith(string(name), '#') || !isdefined(scope, name)) && continue
        value = getfield(scope, name)
        if value isa Module
            value !== scope && parentmodule(value) === scope && has_state(value) && return true
        elseif !isconst(scope, name) || !(isbits(value) || value isa Union{Type,String,Symbol} || name === :include || name === :eval)
            return true
        end
    end
    return false
end

function enter(path, reload)
    task_local_storage(:SOURCE_PATH, path)  # an include in a function is relative to its file too
    if reload || invokelatest(has_state, LOADED[path].scope)
        delete!(LOADED, path)
        CURRENT[] = Reference(Core.eval(Main, :(module $(gensym("Reference")) end)), Sources())
        Base.include(CURRENT[].scope, path)
        LOADED[path] = CURRENT[]
    end
    return CURRENT[] = LOADED[path]
end

function find_function(scope, name)
    for part in split(name, '.')
        isdefined(scope, Symbol(part)) || error("the file defines no `$name`")
        scope = getfield(scope, Symbol(part))
    end
    return scope
end

"Each step may define methods, which only `invokelatest` lets the next one see."
function call(request)
    cd(request["folder"])
    reference = enter(request["path"], request["reload"])
    widen = Symbol(request["widen"])
    is_wide = widen != :nothing
    args = invokelatest(from_tree, request["args"], widen)
    kwargs = invokelatest(from_tree, request["kwargs"], widen)
    arguments = Any[args..., values(kwargs)...]
    snapshot() = map_any(each -> invokelatest(to_tree, each, is_wide, 0), arguments)
    before = snapshot()
    f = invokelatest(find_function, reference.scope, request["function"])
    result = isempty(kwargs) ? invokelatest(f, args...) : invokelatest(f, args...; kwargs...)
    changed = Any[]
    for (position, after) in enumerate(snapshot())
        packed(after) == packed(before[position]) || push!(changed, Any[position - 1, after])
    end
    return node("value", invokelatest(to_tree, result, is_wide, 0), "changed", changed)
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
    CURRENT[] = Reference(Base, Sources())  # until the request's own is known
    reply = try
        call(read_tree(IOBuffer(request)))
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
