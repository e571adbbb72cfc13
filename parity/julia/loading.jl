# Loads a file into a module of its own, or a package, and finds a function in it.

struct Reference
    scope::Module  # where source from the test is evaluated
    home::Module  # where a name is looked up
    sources::Sources
    functions::Node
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
        (startswith(string(name), '#') || name === :include || name === :eval || !isdefined(scope, name)) && continue
        value = getfield(scope, name)
        if value isa Module
            value !== scope && parentmodule(value) === scope && has_state(value) && return true
        elseif !isconst(scope, name) || !(isbits(value) || value isa Union{Type,String,Symbol})
            return true
        end
    end
    return false
end

function enter(request)
    source, is_file = request["source"], request["is_file"]
    is_file && task_local_storage(:SOURCE_PATH, source)  # for an include inside a function
    if request["reload"] || is_file && !request["is_timed"] && invokelatest(has_state, LOADED[source].scope)
        request["reload"] = false
        delete!(LOADED, source)
        scope = Core.eval(Main, :(module $(gensym("Reference")) end))
        CURRENT[] = Reference(scope, scope, Sources(), Node())
        if is_file
            Base.include(scope, source)
        else
            path = map_any(Symbol, split(source, '.'))
            Core.eval(scope, Expr(:using, Expr(:., path...)))
            CURRENT[] = Reference(scope, Core.eval(scope, last(path)), CURRENT[].sources, Node())
        end
        LOADED[source] = CURRENT[]
    end
    return CURRENT[] = LOADED[source]
end

is_name(text) = Base.isoperator(Symbol(text)) || all(Base.isidentifier, split(text, '.'))

"A name, or an expression such as `x -> f(2, x)`. After a name or a bracket, a dot broadcasts."
find_function(reference, text) = get!(reference.functions, text) do
    if endswith(text, '.') && (is_name(chop(text)) || endswith(text, ")."))
        f = find_function(reference, String(chop(text)))
        return Core.eval(reference.scope, :((args...; kwargs...) -> $f.(args...; kwargs...)))
    end
    is_name(text) || return Core.eval(reference.scope, Meta.parse(text))
    value = reference.home
    for part in (Base.isoperator(Symbol(text)) ? [text] : split(text, '.'))
        where = reference.home === reference.scope ? "the file" : reference.home
        isdefined(value, Symbol(part)) || error("$where defines no `$text`")
        value = getfield(value, Symbol(part))
    end
    return value
end
