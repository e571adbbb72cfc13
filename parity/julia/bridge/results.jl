# Julia values as the trees that parity/values/codec.py reads.

const DEEPEST = 50
const CELLS_KEY = "<cells>"  # as in parity/compare/forms.py
const LINEAR_ALGEBRA = Base.PkgId(Base.UUID("37e2e46d-f89d-539d-b4ee-838fcccc9c8e"), "LinearAlgebra")
const TABLES = Base.PkgId(Base.UUID("bd369af6-aec1-5ad0-b16a-f7cc5008161c"), "Tables")
const Inexact = Union{AbstractFloat,Complex{<:AbstractFloat}}
const Wide = Union{BigFloat,Complex{BigFloat}}
const Textual = Union{AbstractString,Symbol,AbstractChar,Enum}

"Whether the value has the type `name` of the package `id`, which need not be loaded."
is_from(id, name, @nospecialize(value)) = loaded(id) !== nothing && value isa getfield(loaded(id), name)

"Whether a loose file defines it. How a package was installed must not change its values."
is_users_type(@nospecialize(T)) = Base.moduleroot(parentmodule(T)) === Main

is_users_struct(@nospecialize(value)) =
    isstructtype(typeof(value)) && !(value isa Function) && is_users_type(typeof(value))

"Whether a package outside Julia's system image defines it."
function is_packages_type(@nospecialize(T))
    root = Base.moduleroot(parentmodule(T))
    return !(root === Main || root === Base || root === Core || Base.in_sysimage(Base.PkgId(root)))
end

is_packages_struct(@nospecialize(value)) =
    isstructtype(typeof(value)) && !(value isa Function) && is_packages_type(typeof(value))

"Whether a package's array or number has several fields, and so may hold more than it shows."
function has_two_forms(@nospecialize(T))
    T <: Union{AbstractArray,Number} || return false
    isconcretetype(T) && fieldcount(T) > 1 && is_packages_type(T) || return false
    path = pathof(Base.moduleroot(parentmodule(T)))
    return path === nothing || !startswith(path, Sys.STDLIB)
end

"A value that has been converted already."
struct Tree
    tree::Any
end

text_node(text) = node("type", "string", "value", String(string(text)))

"Whether Float64 would make it infinite, or zero, or keep only a few of its digits."
function leaves_float64(number)
    number isa Complex && return leaves_float64(real(number)) || leaves_float64(imag(number))
    rounded = Float64(number)
    return isfinite(number) && rounded != number && !(floatmin() <= abs(rounded) < Inf)
end

"""
Return the tree of a value, which lies `depth` levels inside the result.

With `only_wide`, numbers that were not computed in BigFloat become `nothing`: they settle nothing.
"""
function to_tree(@nospecialize(value), only_wide::Bool, depth::Int)
    depth > DEEPEST && error("the result is nested more than $DEEPEST deep, or contains itself")
    inner(@nospecialize(item)) = to_tree(item, only_wide, depth + 1)
    if value === nothing || only_wide && value isa Inexact && !(value isa Wide)
        return nothing
    elseif value === missing
        return node("type", "missing")
    elseif value isa Union{Bool,Int64,Float64}
        return value
    elseif value isa Tree
        return value.tree
    elseif is_fitted_model(value)
        return only_wide ? nothing : model_node(value)
    elseif nfields(value) > 1 && is_users_struct(value)
        # It may pass for an array or a number, but those would show only part of it.
        return struct_node(value, inner)
    elseif is_from(CATEGORICAL_ARRAYS, :CategoricalArray, value)
        return categorical_node(value, inner)
    elseif value isa Union{AbstractArray,Real,Complex}
        make_node = has_two_forms(typeof(value)) ? two_forms_node : cells_node
        return make_node(value, only_wide, inner)
    end
    return object_node(value, inner, depth)
end

"Return the tree of anything but a number or an array, which `cells_node` takes."
function object_node(@nospecialize(value), inner, depth)
    if value isa Textual
        return text_node(value)
    elseif value isa Tuple
        return node("type", "tuple", "items", map_any(inner, value))
    elseif value isa NamedTuple
        return record_node(value, inner)
    elseif value isa AbstractSet
        return inner(sorted(collect(value)))
    elseif value isa AbstractDict
        return dict_node(value, inner)
    elseif value isa CartesianIndex
        return inner(Tuple(value))
    elseif value isa Pair
        return inner((value.first, value.second))
    elseif is_from(CATEGORICAL_ARRAYS, :CategoricalValue, value)
        return inner(loaded(CATEGORICAL_ARRAYS).unwrap(value))
    elseif loaded(TABLES) !== nothing && loaded(TABLES).istable(value)
        return inner(loaded(TABLES).columntable(value))
    elseif is_from(LINEAR_ALGEBRA, :AbstractQ, value)
        return inner(Matrix(value))
    elseif is_from(LINEAR_ALGEBRA, :Factorization, value)
        return record_node(value, inner)
    elseif (ticks = ticks_node(value, inner)) !== nothing
        return ticks
    elseif value isa Union{Function,Type} && depth > 0
        return text_node("<$(value isa Type ? value : nameof(value))>")
    elseif is_users_struct(value) || is_packages_struct(value)
        return struct_node(value, inner)
    elseif depth > 0
        return text_node("<$(nameof(typeof(value)))>")  # so that its siblings still count
    end
    error("the result holds an unsupported $(nameof(typeof(value))). Return numbers, strings, dates, " *
          "arrays, tuples, Dicts, NamedTuples, tables or a struct")
end

"Return the tree of a number or an array, as what it passes for."
function cells_node(@nospecialize(value), only_wide, inner)
    value isa Integer && return BigInt(value)
    if value isa Number && !only_wide && leaves_float64(value)
        return text_node("$(setprecision(() -> big(value) * big(1.0), 64)) (beyond Float64)")
    end
    if value isa Real
        return Float64(value)
    elseif value isa Complex
        return node("type", "complex", "parts", Any[Float64(real(value)), Float64(imag(value))])
    elseif value isa OrdinalRange{Int,Int}
        stop = last(value) + sign(step(value))  # Python leaves it out
        return node("type", "range", "parts", Any[first(value), stop, step(value)])
    elseif value isa AbstractMatrix && loaded(SPARSE_ARRAYS) !== nothing && loaded(SPARSE_ARRAYS).issparse(value)
        return sparse_node(loaded(SPARSE_ARRAYS), value, inner)
    end
    return array_node(value isa Array ? value : collect(value), only_wide, inner)
end

"Return a struct's fields, and under `CELLS_KEY` what it passes for, so that the port may match either."
function two_forms_node(@nospecialize(value), only_wide, inner)
    fields = try
        struct_node(value, inner)
    catch  # a cache, say, that has no form in Python
        return cells_node(value, only_wide, inner)
    end
    try
        push!(fields["items"], Any[CELLS_KEY, cells_node(value, only_wide, inner)])
    catch  # as for a dual number, which refuses to become a Float64
    end
    return fields
end

"Return the items in their own order, or else in that of their text."
sorted(items) = try
    sort(items)
catch
    sort(items; by=string)
end

"Return the tree of a value's properties."
function record_node(@nospecialize(value), inner)
    fields = map_any(name -> Any[string(name), inner(getproperty(value, name))], propertynames(value))
    return node("type", "record", "items", fields)
end

"Return the tree of a struct. Where it is one of several alternatives, its name is part of that."
function struct_node(@nospecialize(value), inner)
    T = typeof(value)
    isempty(propertynames(value)) && return text_node(nameof(T))
    tree = record_node(value, inner)
    if is_users_type(supertype(T)) || has_twin(T)
        push!(tree["items"], Any["typeof", text_node(nameof(T))])
    end
    return tree
end

const HAS_TWIN = IdDict{Any,Bool}()

"Whether its fields can't tell it from another struct of its module, or from an alternative."
has_twin(@nospecialize(T)) = get!(HAS_TWIN, T) do
    scope = parentmodule(T)
    for name in names(scope; all=true)
        other = isdefined(scope, name) ? Base.unwrap_unionall(getfield(scope, name)) : nothing
        other isa DataType && isstructtype(other) && parentmodule(other) === scope || continue
        other.name === T.name && continue
        fieldnames(other) == fieldnames(T) && return true
        is_alternative = supertype(T) !== Any && supertype(other).name === supertype(T).name
        is_alternative && issubset(fieldnames(T), fieldnames(other)) && return true
    end
    return false
end

"Return the tree of a Dict, with its keys sorted as text."
function dict_node(@nospecialize(dict), inner)
    items = Any[]
    for (key, item) in dict
        key isa Union{Textual,Real} || error("a Dict in the result has a key that is not a string, a symbol or a number")
        push!(items, Any[to_tree(key, false, 0), inner(item)])
    end
    return node("type", "dict", "items", items[sortperm(Vector{String}(map_any(string, keys(dict))))])
end

"Return the tree of a CategoricalArray: its labels, and its levels in order."
function categorical_node(@nospecialize(value), inner)
    package = loaded(CATEGORICAL_ARRAYS)
    labels, levels = inner(package.unwrap.(value)), inner(package.unwrap.(package.levels(value)))
    return node("type", "categorical", "labels", labels, "levels", levels, "ordered", package.isordered(value))
end

"Return the tree of a sparse matrix's stored cells, with indices from 0."
function sparse_node(package, @nospecialize(matrix), inner)
    rows, columns, values = package.findnz(package.sparse(matrix))
    (cells = inner(values)) === nothing && return nothing
    return node(
        "type", "sparse", "shape", Any[size(matrix)...], "values", cells,
        "rows", inner(Int64.(rows) .- 1), "columns", inner(Int64.(columns) .- 1),
    )
end

"Whether trees are only made to be compared, so that a hash can stand for a long array."
const IS_HASHING = Ref(false)

"Return 64 bits that tell these cells from others. There must be at least eight bytes."
function hashed_bytes(@nospecialize(cells::Array))
    count = sizeof(cells)::Int
    GC.@preserve cells begin
        start, mixed = Ptr{UInt64}(pointer(cells))::Ptr{UInt64}, UInt64(0)
        for offset in 0:8:count-1
            mixed = UInt64(hash(unsafe_load(start + min(offset, count - 8)) ⊻ mixed))
        end
    end
    return raw_bytes([mixed])
end

"Return a copy of the cells' bytes, or under `IS_HASHING` a hash of many."
function raw_bytes(@nospecialize(cells::Array))
    IS_HASHING[] && sizeof(cells) >= MANY_BYTES && return hashed_bytes(cells)
    make_room_for(sizeof(cells))
    bytes = Vector{UInt8}(undef, sizeof(cells))
    GC.@preserve bytes cells unsafe_copyto!(pointer(bytes), Ptr{UInt8}(pointer(cells)), length(bytes))
    return bytes
end

"Return the NumPy dtype that holds these cells without loss of range, or `nothing`."
function dtype_of(@nospecialize(cells), only_wide)
    T = nonmissingtype(eltype(cells))
    T === Union{} && return nothing
    T isa DataType && isconcretetype(T) && fieldcount(T) > 1 && is_users_type(T) && return nothing
    has_two_forms(T) && return nothing
    T <: Textual && return "str"
    for (name, stored) in DTYPES
        T === stored && return name
    end
    only_wide && T <: Wide && return T <: Real ? "float64" : "complex128"  # to judge rounding to Float64
    T <: Union{Real,Complex} || return nothing
    # Integers of several kinds, or beside floats, would be rounded or cut.
    if any(cell -> cell isa Integer || leaves_float64(cell), skipmissing(cells))
        return nothing
    end
    return T <: Real ? "float64" : "complex128"
end

"Return the tree of an Array: as bytes if a dtype holds its cells, else as nested lists."
function array_node(@nospecialize(cells::Array), only_wide, inner)
    ndims(cells) == 0 && return inner(cells[])
    if !isconcretetype(nonmissingtype(eltype(cells)))
        cells = narrowed(cells)
    end
    dtype = dtype_of(cells, only_wide)
    if dtype === nothing
        (ticks = ticks_node(cells, inner)) === nothing || return ticks
        return map_any(inner, ndims(cells) == 1 ? cells : eachslice(cells; dims=1))
    end
    only_wide && !(nonmissingtype(eltype(cells)) <: Wide) && return nothing
    absent = nothing
    if Missing <: eltype(cells)
        absent = raw_bytes(map(ismissing, cells))
        cells = coalesce.(cells, dtype == "str" ? "" : zero(DTYPES[dtype]))
    end
    data = if dtype != "str"
        raw_bytes(convert(Array{DTYPES[dtype]}, cells))
    else
        eltype(cells) === String ? copy(cells) : map_any(cell -> String(string(cell)), cells)
    end
    return node("type", "array", "dtype", dtype, "shape", Any[size(cells)...], "data", data, "missing", absent)
end
