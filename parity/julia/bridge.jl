# Answers the worker's requests: load a file into a module of its own, and call a function in it.
module ParityBridge

using PythonCall

# This code runs a few times, so compiling it would cost more than it saves.
Base.Experimental.@compiler_options compile=min optimize=0 infer=false

include("values.jl")
include("provenance.jl")

struct Loaded
    scope::Module
    files::Vector{String}
end

const LOADED = Dict{String,Loaded}()

function load(path)
    scope = Core.eval(Main, :(module $(gensym("Reference")) end))
    files = String[]
    track_includes(file -> file in files || push!(files, file), scope)
    Base.include(scope, path)
    return LOADED[path] = Loaded(scope, files)
end

function find_function(scope, name)
    for part in Symbol.(split(name, '.'))
        isdefined(scope, part) || error("the file defines no `$name`")
        scope = getfield(scope, part)
    end
    return scope
end

# Python's lock is released while users' code runs, so the worker notices if its parent dies.
unlocked(f) = PythonCall.GIL.@unlock Base.invokelatest(f)

function call(request::Py)
    path, name = pyconvert(String, request["path"]), pyconvert(String, request["function"])
    is_fresh = haskey(LOADED, path) && !pytruth(request["reload"])
    loaded = is_fresh ? LOADED[path] : unlocked(() -> load(path))
    widen = Symbol(pyconvert(String, request["widen"]))
    args, kwargs = from_python(request["args"], widen), from_python(request["kwargs"], widen)
    result = unlocked(() -> find_function(loaded.scope, name)(args...; kwargs...))
    return pydict(
        value=Base.invokelatest(to_python, result, widen != :nothing, 0),
        files=pylist(loaded.files),
        version=string(VERSION),
        packages=pydict(package_versions()),
    )
end

function explain(error, frames, path)
    place = ""
    while error isa LoadError
        place, error = "$(basename(error.file)):$(error.line)", error.error
    end
    files = haskey(LOADED, path) ? LOADED[path].files : [path]
    index = findfirst(frame -> string(frame.file) in files, frames)
    if index !== nothing
        place = "$(basename(string(frames[index].file))):$(frames[index].line)"
    end
    return pydict(error=sprint(showerror, error; context=:limit => true), place=place)
end

function answer(wrapped)
    request = Py(wrapped)
    try
        return Base.invokelatest(call, request)
    catch error
        frames = stacktrace(catch_backtrace())
        return Base.invokelatest(explain, error, frames, pyconvert(String, request["path"]))
    finally
        flush(stdout)
        flush(stderr)
    end
end

if haskey(ENV, "PARITY_JULIA_PROJECT")
    pushfirst!(LOAD_PATH, ENV["PARITY_JULIA_PROJECT"])
end

end
