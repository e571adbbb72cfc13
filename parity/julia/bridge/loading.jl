# Loads a file into a module of its own, or a package, and finds a function in it.

"A loaded file or package, whose functions can be called."
mutable struct Reference
    const scope::Module  # where source from the test is evaluated
    home::Module  # where a name is looked up
    const reads::Reads  # while it loaded
    const named::Vector{Any}  # the packages that it asked for
    const packages::Set{Base.PkgId}  # those, and all that they load
    const lambdas::Node  # by their source, so that each is compiled once
    checkpoint::Any  # the state just after it loaded
    folder::String  # the current one at that time
end

function Reference(scope=Core.eval(Main, :(module $(gensym("Reference")) end)))
    return Reference(scope, scope, Reads(), Any[], Set{Base.PkgId}(), Node(), nothing, "")
end

const LOADED = Dict{String,Any}()
const CURRENT = Ref{Any}(nothing)
const ARGUMENT_PACKAGES = node("CategoricalArrays", CATEGORICAL_ARRAYS, "Dates", DATES, "SparseArrays", SPARSE_ARRAYS)

"Load what the request names, and after it the packages that its arguments need."
function load(request)
    source, reference = request["source"], Reference()
    CURRENT[] = reference
    cd(request["folder"])
    watching(reference.reads) do
        if request["is_file"]
            task_local_storage(:SOURCE_PATH, source)  # for an include inside a function
            # Julia's own `include` is compiled already, but would not mark the lines.
            (COVERAGE[] === nothing ? original : invokelatest)(Base.include, reference.scope, source)
        else
            path = map_any(Symbol, split(source, '.'))
            Core.eval(reference.scope, Expr(:using, Expr(:., path...)))
            reference.home = Core.eval(reference.scope, last(path))
        end
        for name in request["packages"]
            original(Base.locate_package, ARGUMENT_PACKAGES[name]) === nothing || Base.require(ARGUMENT_PACKAGES[name])
        end
    end
    return reference
end

"Whether the text is an operator or a dotted name, and so no expression."
function is_name(text)
    Base.isoperator(Symbol(text)) && return true
    for part in split(text, '.')  # `all` would take 0.1 s to compile
        Base.isidentifier(String(part)) || return false
    end
    return true
end

"Return the function that a name or an expression such as `x -> f(2, x)` gives. A closing dot broadcasts it."
function find_function(reference, text)
    haskey(reference.lambdas, text) && return reference.lambdas[text]
    if endswith(text, '.') && (is_name(chop(text)) || endswith(text, ")."))
        return Base.BroadcastFunction(find_function(reference, String(chop(text))))
    end
    if !is_name(text)
        expression = Meta.parse(text)
        f = evaluate(reference.scope, expression)
        if Meta.isexpr(expression, :->)  # any other expression may make state, or change it
            reference.lambdas[text] = f
        end
        return f
    end
    parts, is_file = Base.isoperator(Symbol(text)) ? [text] : split(text, '.'), reference.home === reference.scope
    value = is_file ? scope_for(reference.scope, Symbol(parts[1])) : reference.home
    for part in parts
        where = is_file ? "the file" : reference.home
        isdefined(value, Symbol(part)) || error("$where defines no `$text`")
        value = getfield(value, Symbol(part))
    end
    return value
end
