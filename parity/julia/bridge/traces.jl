# Has tracing.jl rewrite the user's code, and sends Python what that code then noted.

"Return the modules of the user's own code: the file or the package, and any developed package."
function users_modules(reference)
    modules = Any[reference.scope]
    for id in reference.packages
        package = loaded(id)
        path = package === nothing ? nothing : pathof(package)
        (path === nothing || startswith(path, Sys.STDLIB)) && continue
        if package === Base.moduleroot(reference.home) || !is_installed(path)
            push!(modules, package)
        end
    end
    return modules
end

"Rewrite the user's methods. This Julia then has to load the reference again, or make way."
function start_tracing(reference)
    tracing = load_part(:Tracing, "tracing.jl")
    watching(() -> invokelatest(() -> tracing.start(users_modules(reference))), nothing)
end

"Return the tree of a value, or `nothing` if Python has no form for it."
tree_if_possible(@nospecialize(value)) = try
    to_tree(value, false, 1)
catch
    nothing
end

"Return the tree of a site's values. Numbers of one type go as an array, which is far quicker."
function values_node(values)
    T = isempty(values) ? Any : typeof(values[1])
    if T <: Union{Float64,Int64} && all(Base.Fix2(isa, T), values)
        return to_tree(Vector{T}(values), false, 0)
    end
    return tuple_node(map_any(tree_if_possible, values)...)
end

tuple_node(@nospecialize(items...)) = node("type", "tuple", "items", Any[items...])

"Return the tree of every site that was reached, and of the numbers in the source."
function trace_node()
    sites, arguments = Any[], Dict{Int,Any}()
    for site in Tracing.SITES
        isempty(site.values) && site.room >= 0 && continue
        values, defined = values_node(site.values), site.definition
        if site.kind == "argument"
            arguments[site.position] = packed(values)
        elseif site.kind == "effect" && packed(values) == arguments[site.position]
            values = nothing
        end
        definition = tuple_node(text_node(defined.name), defined.is_anonymous, text_node(defined.file), defined.line)
        is_by_call = site.kind in ("argument", "effect", "result")
        is_recursive = is_by_call && length(defined.outermost) < length(site.values)
        outermost = is_recursive ? to_tree(defined.outermost, false, 0) : nothing
        kind, name = text_node(site.kind), text_node(site.name)
        push!(sites, tuple_node(definition, kind, name, site.position, site.line, site.room < 0, outermost, values))
    end
    return tuple_node(sites, to_tree(collect(Tracing.LITERALS), false, 0))
end
