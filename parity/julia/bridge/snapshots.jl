# Copies all that can change in a module's globals, and later puts it back in place.
module Snapshots

# These loops run before every call, so they are compiled, but once for all types.
eval(Expr(:meta, :compile, 1))  # compile=yes, whatever the bridge around it has
@nospecialize

const BRIDGE = parentmodule(@__MODULE__)
const STANDARD_STREAMS = Base.IdSet{Any}()

__init__() = union!(STANDARD_STREAMS, Any[stdin, stdout, stderr])

"Stands for a global, a field or a cell that has no value yet."
struct Unset end

# Generic array functions would be compiled for each type of cell, and packages have hundreds.
@static if isdefined(Core, :GenericMemory)
    const Cells = Memory  # an Array is then an ordinary struct around one
    const Holder = Union{Tuple,NamedTuple,Pair,Core.Box,Array}
    cell_count(cells) = getfield(cells, :length)
    address(cells) = getfield(cells, :ptr)
    copy_of(cells) = ccall(:jl_genericmemory_copy, Any, (Any,), cells)
    function cell(cells, index)
        place = Core.memoryrefnew(Core.memoryrefnew(cells), index, true)
        Core.memoryref_isassigned(place, :not_atomic, true) || return Unset()
        return Core.memoryrefget(place, :not_atomic, true)
    end
else
    const Cells = Array
    const Holder = Union{Tuple,NamedTuple,Pair,Core.Box}
    const MemoryRef = Union{}
    cell_count(cells) = Core.Intrinsics.arraylen(cells)
    address(cells) = ccall(:jl_array_ptr, Ptr{Cvoid}, (Any,), cells)
    copy_of(cells) = ccall(:jl_array_copy, Any, (Any,), cells)
    function cell(cells, index)
        ccall(:jl_array_isassigned, Cint, (Any, UInt), cells, index - 1) == 1 || return Unset()
        return Core.arrayref(true, cells, index)
    end
end

field(object, key) = isdefined(object, key) ? getfield(object, key) : Unset()

"A global of a module, and the value that it had."
struct Global
    scope::Module
    name::Symbol
    value::Any
end

"A mutable object, and what it held."
struct Saved
    object::Any
    contents::Any  # a copy of its cells, or a list of its fields
end

"A copy of all that can change in one module's globals."
mutable struct Snapshot
    const owner::Module
    const name_counts::Vector{Any}  # a module, and how many globals it had
    const constants::Vector{Any}
    const variables::Vector{Any}
    const objects::Vector{Any}
    "Whether it reaches state that can't be copied: a task, an open file or C's memory."
    has_handles::Bool
    "Julia's world counter when the names and constants were last found unchanged."
    world::UInt
end

"Copy what can be reached from `roots`, which by default are the globals of `owner`."
function snapshot_of(owner, roots=Any[owner])
    snapshot = Snapshot(owner, Any[], Any[], Any[], Any[], false, Base.get_world_counter())
    pending, seen = copy(roots), Base.IdSet{Any}()
    while !isempty(pending)
        value = pop!(pending)
        if value isa Ptr
            snapshot.has_handles |= value != C_NULL
        elseif value isa Task
            snapshot.has_handles = true
        elseif value isa MemoryRef
            push!(pending, getfield(value, :mem))
        elseif !is_fixed(value) && !(value in seen)
            push!(seen, value)
            save!(snapshot, value, pending)
        end
    end
    return snapshot
end

"Whether it is a value that programs don't change, or a part of Julia's own machinery."
function is_fixed(value)
    value isa Union{Module,Cells,Holder,Function} && return false
    value isa Union{Regex,BigInt,BigFloat} && return true  # they hold pointers, but no state
    return typeof(value).name.module === Core || value in STANDARD_STREAMS
end

"Copy one value into the snapshot, and add what it holds to `pending`."
function save!(snapshot, value, pending)
    if value isa Module
        is_own(snapshot, value) && save_globals!(snapshot, value, pending)
    elseif value isa Cells
        push!(snapshot.objects, Saved(value, copy_of(value)))
        isbitstype(cell_type(value)) && return
        for index in 1:cell_count(value)
            push!(pending, cell(value, index))
        end
    else
        fields = Any[]
        for index in 1:nfields(value)
            push!(fields, field(value, index))
        end
        ismutable(value) && push!(snapshot.objects, Saved(value, fields))
        append!(pending, fields)
        if value isa Function && is_own(snapshot, typeof(value).name.module)
            add_captured!(pending, value)
        end
    end
end

cell_type(cells) = typeof(cells).parameters[cells isa Array ? 1 : 2]

"Whether it belongs to a package. Other modules were made by the user's files, or are ours."
function is_packaged(scope)
    root = Base.moduleroot(scope)
    return root !== Main && root !== BRIDGE && get(Base.loaded_modules, Base.PkgId(root), nothing) === root
end

"Whether a module's globals belong in this snapshot, and not in another package's."
function is_own(snapshot, scope)
    scope === snapshot.owner && return true
    Base.moduleroot(scope) === snapshot.owner && snapshot.owner !== Main && return true
    :ParityAudit in fullname(scope) && return false  # rewritten code holds its functions
    return !is_packaged(scope) && scope !== Main && scope !== BRIDGE
end

"The names of its globals, without those that the compiler makes up."
function global_names(scope)
    found = Any[]
    for name in Base.unsorted_names(scope; all=true)
        is_made_up = unsafe_load(Base.unsafe_convert(Ptr{UInt8}, name)) == UInt8('#')
        is_made_up || Base.isdeprecated(scope, name) || push!(found, name)
    end
    return found
end

"Copy a module's globals into the snapshot, and add their values to `pending`."
function save_globals!(snapshot, scope, pending)
    names = global_names(scope)
    push!(snapshot.name_counts, Any[scope, length(names)])
    for name in names
        value = field(scope, name)
        push!(isconst(scope, name) ? snapshot.constants : snapshot.variables, Global(scope, name, value))
        push!(pending, value)
    end
end

"Add to `pending` the variables of a `let` block, which a method defined there keeps in its code."
function add_captured!(pending, f)
    signature = Tuple{typeof(f),Vararg{Any}}
    for match in Base._methods_by_ftype(signature, -1, Base.get_world_counter())
        method = match.method
        push!(pending, method.module)
        (isdefined(method, :source) && may_hold_state(field(method, :roots))) || continue
        for statement in Base.uncompressed_ast(method).code
            add_literals!(pending, statement)
        end
    end
end

"Whether a method's roots include a mutable object. Only then is its code worth reading."
function may_hold_state(roots)
    roots isa Unset && return false
    for root in roots
        is_fixed(root) || root isa Module || isbits(root) || return true
    end
    return false
end

"Add to `pending` the objects that stand in a piece of code."
function add_literals!(pending, code)
    if code isa Expr
        for part in code.args
            add_literals!(pending, part)
        end
    elseif code isa QuoteNode
        push!(pending, code.value)
    elseif code isa Core.ReturnNode
        add_literals!(pending, field(code, :val))
    else
        push!(pending, code)
    end
end

is_unchanged(saved::Global) = field(saved.scope, saved.name) === saved.value

function is_unchanged(saved::Saved)
    object, contents = saved.object, saved.contents
    if !(object isa Cells)
        for index in 1:nfields(object)
            field(object, index) === contents[index] || return false
        end
        return true
    end
    cell_count(object) === cell_count(contents) || return false
    if cell_type(object) isa Union  # which type each cell has is stored apart from its bytes
        for index in 1:cell_count(object)
            cell(object, index) === cell(contents, index) || return false
        end
        return true
    end
    size = Core.sizeof(object)
    return ccall(:memcmp, Cint, (Ptr{Cvoid}, Ptr{Cvoid}, Csize_t), address(object), address(contents), size) == 0
end

"Whether no global was added and no constant replaced. Neither can be undone."
function has_same_definitions(snapshot)
    world = Base.get_world_counter()
    VERSION >= v"1.12" && world == snapshot.world && return true  # both move the counter
    for entry in snapshot.name_counts
        length(global_names(entry[1])) == entry[2] || return false
    end
    isempty(changed_among(snapshot.constants)) || return false
    snapshot.world = world
    return true
end

function changed_among(entries)
    changed = Any[]
    for saved in entries
        is_unchanged(saved) || push!(changed, saved)
    end
    return changed
end

changes(snapshot) = append!(changed_among(snapshot.variables), changed_among(snapshot.objects))

"Whether everything is still as the snapshot found it."
is_current(snapshot) = has_same_definitions(snapshot) && isempty(changes(snapshot))

"Put back what has changed, and return whether that was possible."
function restore!(snapshot)
    has_same_definitions(snapshot) || return false
    changed = changes(snapshot)
    # Putting back half of a state that is shared with C could corrupt both halves.
    !isempty(changed) && snapshot.has_handles && return false
    for saved in changed
        put_back!(saved) || return false
    end
    return true
end

"Restore a global or an object, and return whether that was possible."
function put_back!(saved::Global)
    saved.value isa Unset && return false
    setglobal!(saved.scope, saved.name, saved.value)
    return true
end

function put_back!(saved::Saved)
    object, contents = saved.object, saved.contents
    if object isa Cells
        object isa Vector && resize!(object, length(contents))
        unsafe_copyto!(object, 1, contents, 1, length(contents))
        return true
    end
    for index in 1:nfields(object)
        field(object, index) === contents[index] && continue
        contents[index] isa Unset && return false
        # Unlike `setfield!`, this also takes an atomic field.
        ccall(:jl_set_nth_field, Cvoid, (Any, Csize_t, Any), object, index - 1, contents[index])
    end
    return true
end

end
