# Whether users' code added a method that would apply to the next run's code too.

is_users(owner::Module) = owner !== Main && Base.moduleroot(owner) === Main

# A method that needs one of its own module's types can't be reached from a fresh module.
function is_own(@nospecialize(type))::Bool
    type isa UnionAll && return is_own(type.body)
    type isa TypeVar && return is_own(type.ub)
    type isa Union && return is_own(type.a) && is_own(type.b)
    type isa DataType || return false
    return is_users(type.name.module) || any(is_own, type.parameters)
end

function has_foreign_method()
    found = Ref(false)
    for table in method_tables()
        Base.visit(table) do method
            found[] |= is_users(method.module) && !is_own(method.sig)
        end
    end
    return found[]
end

# Before Julia 1.12, each type of callable has a table of its own.
function method_tables()
    isdefined(Core, :methodtable) && return Any[Core.methodtable]
    tables, modules = Base.IdSet{Any}(), Base.loaded_modules_array()
    for owner in modules, name in names(owner; all=true)
        (isdefined(owner, name) && !Base.isdeprecated(owner, name)) || continue
        value = getfield(owner, name)
        value isa Module && !(value in modules) && push!(modules, value)
        for type in (typeof(value), value isa Type ? Base.unwrap_unionall(value) : nothing)
            type isa DataType && isdefined(type.name, :mt) && push!(tables, type.name.mt)
        end
    end
    return collect(Any, tables)
end
