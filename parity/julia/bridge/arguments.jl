# The trees that parity/values/codec.py makes, as Julia values.

const DTYPES = Dict{String,Any}(
    "bool" => Bool, "float16" => Float16, "float32" => Float32, "float64" => Float64,
    "int8" => Int8, "int16" => Int16, "int32" => Int32, "int64" => Int64,
    "uint8" => UInt8, "uint16" => UInt16, "uint32" => UInt32, "uint64" => UInt64,
    "complex64" => ComplexF32, "complex128" => ComplexF64,
)
const CATEGORICAL_ARRAYS = Base.PkgId(Base.UUID("324d7699-5711-5eae-9e2f-1d82baa6b597"), "CategoricalArrays")
const DATA_FRAMES = Base.PkgId(Base.UUID("a93c6f00-e57d-5684-b7b6-d8193f3e46c0"), "DataFrames")
const SPARSE_ARRAYS = Base.PkgId(Base.UUID("2f01184e-e22b-5df5-ae63-d93ebab69eaf"), "SparseArrays")

narrowed(items) = isempty(items) ? items : map(identity, items)

"How a call's trees become values."
struct Reading
    scope::Module  # where `Both`'s source is evaluated
    widen::Symbol  # what becomes BigFloat: nothing, floats, numbers (integer arrays too) or all
    forms::Vector{Any}  # :frame makes a table a DataFrame, and :index a tuple a CartesianIndex
    possible_forms::Vector{Any}  # those that these arguments offer
end

as_given(reading) = Reading(reading.scope, :nothing, Any[], Any[])

function from_tree(@nospecialize(tree), reading::Reading)
    each(items) = map_any(item -> from_tree(item, reading), items)
    part(name) = from_tree(tree[name], as_given(reading))
    widen = reading.widen
    (tree isa Float64 && widen != :nothing || tree isa Int && widen == :all) && return BigFloat(tree)
    tree isa Vector{Any} && return invokelatest(narrowed, each(tree))
    tree isa Node || return tree
    kind = tree["type"]
    kind == "missing" && return missing
    kind == "string" && return tree["value"]
    kind == "source" && return Core.eval(reading.scope, Meta.parseall(tree["text"]))
    kind == "complex" && return complex(each(tree["parts"])...)
    kind == "array" && return array_from_tree(tree, widen)
    kind == "categorical" && return categorical_from_parts(part("labels"), part("levels"), tree["ordered"])
    kind == "ticks" && return invokelatest(times_from_ticks, Base.require(DATES), tree["dtype"], part("ticks"))
    kind == "time" && return invokelatest(time_from_text, Base.require(DATES), tree["value"])
    if kind == "scalar"
        T = DTYPES[tree["dtype"]]
        return widen == :nothing || T <: Integer && widen != :all ? T(part("value")) : from_tree(tree["value"], reading)
    elseif kind == "range"
        start, stop, step = tree["parts"]
        return step == 1 ? (start:stop-1) : (start:step:stop-sign(step))
    elseif kind == "sparse"
        package, values = Base.require(SPARSE_ARRAYS), from_tree(tree["values"], reading)
        return invokelatest(() -> package.sparse(part("rows") .+ 1, part("columns") .+ 1, values, tree["shape"]...))
    elseif kind == "tuple"
        items = each(tree["items"])
        is_index = !isempty(items) && all(item -> item isa Int, items)
        return is_index && takes_form!(reading, :index) ? CartesianIndex(items...) : (items...,)
    end
    keys = map_any(pair -> from_tree(pair[1], as_given(reading)), tree["items"])
    items = each(map_any(last, tree["items"]))
    kind == "dict" && return invokelatest(() -> Dict(zip(narrowed(keys), narrowed(items))))
    record = NamedTuple{(map_any(Symbol, keys)...,)}((items...,))
    is_frame = tree["is_table"] && loaded(DATA_FRAMES) !== nothing && takes_form!(reading, :frame)
    return is_frame ? invokelatest(loaded(DATA_FRAMES).DataFrame, record) : record
end

function takes_form!(reading, form)
    form in reading.possible_forms || push!(reading.possible_forms, form)
    return form in reading.forms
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
    if widen != :nothing && (is_float || is_integer && widen != :floats)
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

function categorical_from_parts(labels, levels, ordered)
    # Strings in its place would lose the order of the levels, and so a model's baseline.
    Base.locate_package(CATEGORICAL_ARRAYS) === nothing &&
        error("Package CategoricalArrays not found, and an argument holds a category. Add it, or pass strings")
    package = Base.require(CATEGORICAL_ARRAYS)
    return invokelatest(() -> package.categorical(labels; levels, ordered))
end
