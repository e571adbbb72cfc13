# Finds what a name stands for: one of Python's, or one in Julia source that the test gives.

"A name or a step of Python's has no one counterpart in Julia. This says nothing about the input."
struct Unpaired <: Exception
    message::String
end
Base.showerror(io::IO, error::Unpaired) = print(io, error.message)

"Return a name without case, underscores and `!`, as parity/values/names.py does."
loose_name(name) = replace(Base.Unicode.normalize(string(name); compat=true, casefold=true), "_" => "", "!" => "")

"Return the Julia names that `rename` gives for one of Python's."
function renamed_to(name, rename)
    found = Any[]
    for (julia, python) in rename
        python == string(name) && push!(found, Symbol(julia))
    end
    return found
end

"Return the modules that `scope` itself defines."
function inner_modules(scope)
    found = Any[]
    for name in names(scope; all=true)
        value = isdefined(scope, name) ? getfield(scope, name) : nothing
        value isa Module && value !== scope && parentmodule(value) === scope && push!(found, value)
    end
    return found
end

"""
Return the module in which to evaluate the test's code.

That is the file's own, unless the code needs a name from the one module in it and none from outside.
"""
function scope_for(scope, @nospecialize(code))
    modules = invokelatest(inner_modules, scope)
    length(modules) == 1 || return scope
    value_in(owner, name) = invokelatest(isdefined, owner, name) ? invokelatest(getfield, owner, name) : nothing
    inner, own = modules[1], invokelatest(names, scope; all=true)
    differing = filter(name -> value_in(scope, name) !== value_in(inner, name), names_in(code))
    is_inner = !isempty(differing) && all(name -> !(name in own) && value_in(inner, name) !== nothing, differing)
    return is_inner ? inner : scope
end

names_in(@nospecialize(code)) = code isa Expr ? vcat(Any[], map_any(names_in, code.args)...) : code isa Symbol ? Any[code] : Any[]

"Evaluate code that the test gives, such as that of a `Both`."
evaluate(scope, @nospecialize(code)) = Core.eval(scope_for(scope, code), code)

run_setup(reference, source) = evaluate(reference.scope, Meta.parseall(source; filename="setup"))

"Return the one of Julia's names that Python's stands for, or `nothing`. The order is that of names.py."
function choose(rename, name, @nospecialize(offered), fits=_ -> true)
    renamed, key = renamed_to(name, rename), loose_name(name)
    is_alike(other) = !haskey(rename, string(other)) && loose_name(other) == key
    for matches in (in(renamed), ==(Symbol(name)), is_alike)
        found = Any[]
        for other in offered
            matches(other) && !(other in found) && fits(other) && push!(found, other)
        end
        length(found) > 1 && throw(Unpaired("Python's $name could pair with Julia's $(join(found, " or ")); say which with rename="))
        isempty(found) || return found[1]
    end
end

"Return the keywords under the names by which `f` takes them."
function with_julia_keywords(@nospecialize(f), @nospecialize(kwargs), rename)
    declared = vcat(Any[], map_any(Base.kwarg_decl, methods(f))...)
    takes_any = any(name -> endswith(string(name), "..."), declared)
    julia_name(name) = @something choose(rename, name, declared) choose(rename, name, takes_any ? renamed_to(name, rename) : ()) name
    return NamedTuple{(map_any(julia_name, keys(kwargs))...,)}(values(kwargs))
end
