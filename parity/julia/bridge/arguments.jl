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

"Return the items with the narrowest element type that holds them."
narrowed(items) = isempty(items) ? items : map(identity, items)

"How a call's trees become values."
struct Reading
    scope::Module  # where `Both`'s source is evaluated
    widen::Symbol  # what becomes BigFloat: nothing, floats, numbers (integer arrays too) or all
    forms::Vector{Any}  # :frame makes a table a DataFrame, and :index a tuple a CartesianIndex
    possible_forms::Vector{Any}  # those that these arguments offer
end

"Return a reading that widens nothing, for keys, labels and the like."
as_given(reading) = Reading(reading.scope, :nothing, Any[], Any[])

"Return the Julia value of a tree."
function from_tree(@nospecialize(tree), reading::Reading)
    if tree isa Node
        return from_node(tree, reading)
    elseif tree isa Vector{Any}
        return invokelatest(narrowed, from_trees(tree, reading))
    elseif tree isa Float64 && reading.widen != :nothing || tree isa Int && reading.widen == :all
        return BigFloat(tree)
    end
    return tree
end

from_trees(trees, reading) = map_any(tree -> from_tree(tree, reading), trees)

"Return the value of a tree that names its type. A new kind of argument gets a branch here."
function from_node(tree, reading)
    part(name) = from_tree(tree[name], as_given(reading))
    kind = tree["type"]
    if kind == "missing"
        return missing
    elseif kind == "string"
        return tree["value"]
    elseif kind == "source"
        return evaluate(reading.scope, Meta.parseall(tree["text"]))
    elseif kind == "complex"
        return complex(from_trees(tree["parts"], reading)...)
    elseif kind == "scalar"
        return scalar_from_tree(tree, reading)
    elseif kind == "array"
        return array_from_tree(tree, reading.widen)
    elseif kind == "categorical"
        return categorical_from_parts(part("labels"), part("levels"), tree["ordered"])
    elseif kind == "ticks"
        return invokelatest(times_from_ticks, Base.require(DATES), tree["dtype"], part("ticks"))
    elseif kind == "time"
        return invokelatest(time_from_text, Base.require(DATES), tree["value"])
    elseif kind == "range"
        start, stop, step = tree["parts"]
        return step == 1 ? (start:stop-1) : (start:step:stop-sign(step))
    elseif kind == "sparse"
        package, values = Base.require(SPARSE_ARRAYS), from_tree(tree["values"], reading)
        rows, columns = part("rows") .+ 1, part("columns") .+ 1
        return invokelatest(() -> package.sparse(rows, columns, values, tree["shape"]...))
    elseif kind == "tuple"
        return tuple_from_tree(tree, reading)
    elseif is_tagged(tree)
        return tagged_from_tree(tree, reading)
    end
    return mapping_from_tree(tree, reading)
end

"Return a NumPy scalar as its own type, unless it is to be widened."
function scalar_from_tree(tree, reading)
    T = DTYPES[tree["dtype"]]
    is_widened = T <: Integer ? reading.widen == :all : reading.widen != :nothing
    return is_widened ? from_tree(tree["value"], reading) : T(from_tree(tree["value"], as_given(reading)))
end

"Return a Tuple, or a CartesianIndex if the reading asks for that form."
function tuple_from_tree(tree, reading)
    items = from_trees(tree["items"], reading)
    is_index = !isempty(items) && all(item -> item isa Int, items)
    return is_index && takes_form!(reading, :index) ? CartesianIndex(items...) : (items...,)
end

"Return a Dict or a NamedTuple, or a DataFrame if the reading asks for that form."
function mapping_from_tree(tree, reading)
    keys = from_trees(map_any(first, tree["items"]), as_given(reading))
    items = from_trees(map_any(last, tree["items"]), reading)
    if tree["type"] == "dict"
        return invokelatest(() -> Dict(zip(narrowed(keys), narrowed(items))))
    end
    record = NamedTuple{(map_any(Symbol, keys)...,)}((items...,))
    if tree["is_table"] && loaded(DATA_FRAMES) !== nothing && takes_form!(reading, :frame)
        return invokelatest(loaded(DATA_FRAMES).DataFrame, record)
    end
    return record
end

"Note that an argument could take this form, and return whether it is to."
function takes_form!(reading, form)
    form in reading.possible_forms || push!(reading.possible_forms, form)
    return form in reading.forms
end

function vector_from_bytes(T, bytes)
    cells = Vector{T}(undef, length(bytes) ÷ sizeof(T))
    GC.@preserve bytes cells unsafe_copyto!(Ptr{UInt8}(pointer(cells)), pointer(bytes), length(bytes))
    return cells
end

"Return an Array of any rank, with `missing` in its gaps."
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

"Return a CategoricalArray with its levels in this order."
function categorical_from_parts(labels, levels, ordered)
    # Strings in its place would lose the order of the levels, and so a model's baseline.
    Base.locate_package(CATEGORICAL_ARRAYS) === nothing &&
        error("Package CategoricalArrays not found, and an argument holds a category. Add it, or pass strings")
    package = Base.require(CATEGORICAL_ARRAYS)
    return invokelatest(() -> package.categorical(labels; levels, ordered))
end
