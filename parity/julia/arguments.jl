# The trees that parity/values/codec.py makes, as Julia values.

const DTYPES = Dict{String,Any}(
    "bool" => Bool, "float16" => Float16, "float32" => Float32, "float64" => Float64,
    "int8" => Int8, "int16" => Int16, "int32" => Int32, "int64" => Int64,
    "uint8" => UInt8, "uint16" => UInt16, "uint32" => UInt32, "uint64" => UInt64,
    "complex64" => ComplexF32, "complex128" => ComplexF64,
)
const CATEGORICAL_ARRAYS = Base.PkgId(Base.UUID("324d7699-5711-5eae-9e2f-1d82baa6b597"), "CategoricalArrays")

"`map` would be compiled anew for each function."
function map_any(@nospecialize(f), @nospecialize(items))
    mapped = Any[]
    for item in items
        push!(mapped, f(item))
    end
    return mapped
end

narrowed(items) = isempty(items) ? items : map(identity, items)

"`widen` says what becomes BigFloat: `:nothing`, `:floats`, or `:numbers` for integer arrays too."
function from_tree(@nospecialize(tree), widen::Symbol)
    each(items) = map_any(item -> from_tree(item, widen), items)
    tree isa Float64 && widen != :nothing && return big(tree)
    tree isa Vector{Any} && return invokelatest(narrowed, each(tree))
    tree isa Node || return tree
    kind = tree["type"]
    kind == "missing" && return missing
    kind == "string" && return tree["value"]
    if kind == "scalar"
        T, number = DTYPES[tree["dtype"]], from_tree(tree["value"], widen)
        return widen == :nothing || T <: Integer ? T(number) : number
    end
    kind == "complex" && return complex(each(tree["parts"])...)
    kind == "tuple" && return (each(tree["items"])...,)
    kind == "array" && return array_from_tree(tree, widen)
    kind == "categorical" && return categorical_from_tree(tree)
    keys = map_any(pair -> from_tree(pair[1], :nothing), tree["items"])
    items = each(map_any(last, tree["items"]))
    kind == "record" && return NamedTuple{(map_any(Symbol, keys)...,)}((items...,))
    return invokelatest(() -> Dict(zip(narrowed(keys), narrowed(items))))
end

function vector_from_bytes(T, bytes)
    cells = Vector{T}(undef, length(bytes) ÷ sizeof(T))
    GC.@preserve bytes cells unsafe_copyto!(Ptr{UInt8}(pointer(cells)), pointer(bytes), length(bytes))
    return cells
end

function array_from_tree(tree, widen)
    dtype = tree["dtype"]
    cells = dtype == "str" ? Vector{String}(tree["data"]) : vector_from_bytes(DTYPES[dtype], tree["data"])
    is_float, is_integer = eltype(cells) <: Union{AbstractFloat,Complex}, contains(dtype, "int")
    if widen != :nothing && (is_float || is_integer && widen == :numbers)
        cells = convert(Vector{big(float(eltype(cells)))}, cells)
    end
    # Reshaped first: before Julia 1.11, reshaping an array with `missing` gives no Array.
    array = length(tree["shape"]) == 1 ? cells : reshape(cells, tree["shape"]...)
    if tree["missing"] !== nothing
        array = Array{Union{Missing,eltype(array)}}(array)
        fill!(view(array, reshape(vector_from_bytes(Bool, tree["missing"]), size(array))), missing)
    end
    return array
end

function categorical_from_tree(tree)
    # Strings in its place would lose the order of the levels, and so a model's baseline.
    Base.locate_package(CATEGORICAL_ARRAYS) === nothing &&
        error("Package CategoricalArrays not found, and an argument holds a category. Add it, or pass strings")
    package = Base.require(CATEGORICAL_ARRAYS)
    labels, levels = from_tree(tree["labels"], :nothing), from_tree(tree["levels"], :nothing)
    return invokelatest(() -> package.categorical(labels; levels, ordered=tree["ordered"]))
end
