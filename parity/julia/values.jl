# Julia's side of the value trees that parity/values/codec.py makes and reads.

const DEEPEST = 50
const DTYPES = Dict{String,DataType}(
    "bool" => Bool, "float16" => Float16, "float32" => Float32, "float64" => Float64,
    "int8" => Int8, "int16" => Int16, "int32" => Int32, "int64" => Int64,
    "uint8" => UInt8, "uint16" => UInt16, "uint32" => UInt32, "uint64" => UInt64,
    "complex64" => ComplexF32, "complex128" => ComplexF64,
)
# These are loaded already, but the project need not name them.
const LinearAlgebra = Base.require(Base.PkgId(Base.UUID("37e2e46d-f89d-539d-b4ee-838fcccc9c8e"), "LinearAlgebra"))
const Tables = Base.require(Base.PkgId(Base.UUID("bd369af6-aec1-5ad0-b16a-f7cc5008161c"), "Tables"))

narrowed(items) = isempty(items) ? items : map(identity, items)

"`widen` says what becomes BigFloat: `:nothing`, `:floats`, or `:numbers` for integer arrays too."
function from_python(tree::Py, widen::Symbol)
    inner(item) = from_python(item, widen)
    each(items) = Any[inner(item) for item in items]
    is(kind) = pyisinstance(tree, kind)
    pyis(tree, pybuiltins.None) && return nothing
    is(pybuiltins.bool) && return pytruth(tree)
    is(pybuiltins.int) && return pyconvert(Int, tree, nothing) === nothing ? pyconvert(BigInt, tree) : pyconvert(Int, tree)
    is(pybuiltins.float) && return (widen == :nothing ? identity : big)(pyconvert(Float64, tree))
    is(pybuiltins.str) && return pyconvert(String, tree)
    is(pybuiltins.list) && return narrowed(each(tree))
    kind = pyconvert(String, tree["type"])
    kind == "missing" && return missing
    kind == "string" && return inner(tree["value"])
    kind == "complex" && return complex(each(tree["parts"])...)
    kind == "tuple" && return Tuple(each(tree["items"]))
    kind == "array" && return array_from_python(tree, widen)
    if kind == "record"
        return NamedTuple{Tuple(Symbol.(each(tree["fields"])))}(Tuple(each(tree["fields"].values())))
    elseif kind == "dict"
        keys = Any[from_python(pair[0], :nothing) for pair in tree["items"]]
        return Dict(zip(narrowed(keys), narrowed(Any[inner(pair[1]) for pair in tree["items"]])))
    end
    package = Base.require(Main, :CategoricalArrays)
    labels, levels = from_python(tree["labels"], :nothing), from_python(tree["levels"], :nothing)
    ordered = pytruth(tree["ordered"])
    return Base.invokelatest(() -> package.categorical(labels; levels, ordered))
end

function vector_from_bytes(T, data::Py)
    bytes = pybytes(Vector{UInt8}, data)
    cells = Vector{T}(undef, length(bytes) ÷ sizeof(T))
    GC.@preserve bytes cells unsafe_copyto!(Ptr{UInt8}(pointer(cells)), pointer(bytes), length(bytes))
    return cells
end

function array_from_python(tree::Py, widen::Symbol)
    dtype = pyconvert(String, tree["dtype"])
    cells = dtype == "str" ? pyconvert(Vector{String}, tree["data"]) : vector_from_bytes(DTYPES[dtype], tree["data"])
    is_float, is_integer = eltype(cells) <: Union{AbstractFloat,Complex}, contains(dtype, "int")
    if widen != :nothing && (is_float || is_integer && widen == :numbers)
        cells = convert(Vector{big(float(eltype(cells)))}, cells)
    end
    # Reshaped first: before Julia 1.11, reshaping an array with `missing` gives no Array.
    array = reshape(cells, Int[pyconvert(Int, size) for size in tree["shape"]]...)
    if pytruth(tree["missing"])
        array = Array{Union{Missing,eltype(array)}}(array)
        array[vector_from_bytes(Bool, tree["missing"])] .= missing
    end
    return array
end

is_categorical(value, name) = nameof(typeof(value)) == name
is_users_struct(value) =
    Base.moduleroot(parentmodule(typeof(value))) === Main && isstructtype(typeof(value)) && !(value isa Function)
const Inexact = Union{AbstractFloat,Complex{<:AbstractFloat}}
const Wide = Union{BigFloat,Complex{BigFloat}}

"With `only_wide`, numbers that were not computed in BigFloat become `nothing`: they settle nothing."
function to_python(@nospecialize(value), only_wide::Bool, depth::Int)::Py
    depth > DEEPEST && error("the result is nested more than $DEEPEST deep, or contains itself")
    inner(item) = to_python(item, only_wide, depth + 1)
    each(items) = pylist(Py[inner(item) for item in items])
    (value === nothing || only_wide && value isa Inexact && !(value isa Wide)) && return Py(nothing)
    value === missing && return pydict(type="missing")
    value isa Bool && return pybool(value)
    value isa Integer && return pyint(value)
    value isa Real && return pyfloat(Float64(value))
    value isa Complex && return pydict(type="complex", parts=pylist([Float64(real(value)), Float64(imag(value))]))
    value isa Union{AbstractString,Symbol,AbstractChar} && return pydict(type="string", value=String(string(value)))
    value isa Tuple && return pydict(type="tuple", items=each(value))
    is_categorical(value, :CategoricalValue) && return inner(parentmodule(typeof(value)).unwrap(value))
    if value isa NamedTuple
        return pydict(type="record", fields=pydict([string(name) => inner(item) for (name, item) in pairs(value)]))
    elseif value isa AbstractDict
        all(key -> key isa Union{AbstractString,Symbol,AbstractChar,Real}, keys(value)) ||
            error("a Dict in the result has a key that is not a string, a symbol or a number")
        ordered = sort!(collect(keys(value)); by=string)
        return pydict(type="dict", items=pylist([pylist([to_python(key, false, depth), inner(value[key])]) for key in ordered]))
    elseif is_categorical(value, :CategoricalArray)
        package = parentmodule(typeof(value))
        labels, levels = inner(package.unwrap.(value)), inner(package.unwrap.(package.levels(value)))
        return pydict(type="categorical", labels=labels, levels=levels, ordered=package.isordered(value))
    elseif value isa AbstractArray
        return array_to_python(collect(value), only_wide, inner)
    elseif Tables.istable(value)
        return inner(Tables.columntable(value))
    elseif value isa LinearAlgebra.AbstractQ
        return inner(Matrix(value))
    elseif value isa LinearAlgebra.Factorization || is_users_struct(value)
        return inner((; (name => getproperty(value, name) for name in propertynames(value))...))
    end
    error("the result holds an unsupported $(nameof(typeof(value))). Return numbers, strings, arrays, " *
          "tuples, Dicts, NamedTuples, tables or a struct of your own")
end

function raw_bytes(cells::Array)
    return GC.@preserve cells pybytes(unsafe_wrap(Vector{UInt8}, Ptr{UInt8}(pointer(cells)), sizeof(cells)))
end

function array_to_python(@nospecialize(cells::Array), only_wide, inner)
    ndims(cells) == 0 && return inner(cells[])
    if !isconcretetype(nonmissingtype(eltype(cells)))
        cells = narrowed(cells)
    end
    T = nonmissingtype(eltype(cells))
    if T === Union{} || !(T <: Union{AbstractString,Symbol,AbstractChar} || T <: Number && !(T <: Union{BigInt,Int128,UInt128}))
        return pylist(Py[inner(row) for row in (ndims(cells) == 1 ? cells : eachslice(cells; dims=1))])
    end
    only_wide && !(T <: Wide) && return Py(nothing)
    absent = Missing <: eltype(cells) ? raw_bytes(Array{Bool}(ismissing.(cells))) : nothing
    if T <: Number
        stored = T in values(DTYPES) ? T : T <: Integer ? Int64 : T <: Real ? Float64 : ComplexF64
        dtype = findfirst(==(stored), DTYPES)
        data = raw_bytes(convert(Array{stored}, absent === nothing ? cells : coalesce.(cells, zero(stored))))
    else
        dtype, data = "str", pylist(String.(string.(vec(coalesce.(cells, "")))))
    end
    return pydict(type="array", dtype=dtype, shape=pylist(size(cells)), data=data, missing=absent)
end
