# Trees as bytes. wire.py describes the format.

const Node = Dict{String,Any}

"From this size, bytes are worth the trouble of not being copied."
const MANY_BYTES = 2^20

"Collect garbage if so many bytes matter. By itself, Julia would let the process grow first."
make_room_for(count) = count > 32 * MANY_BYTES && GC.gc()

"Return a `Node` of alternating keys and values."
function node(@nospecialize(entries...))
    made = Node()
    for index in 1:2:length(entries)
        made[entries[index]] = entries[index+1]
    end
    return made
end

"Return `f` of every item. Unlike `map`, this is not compiled anew for each function."
function map_any(@nospecialize(f), @nospecialize(items))
    mapped = Any[]
    for item in items
        push!(mapped, f(item))
    end
    return mapped
end

"Read one tree from a stream."
function read_tree(io)
    letter, count = Char(read(io, UInt8)), read(io, Int64)
    letter == 'n' && return nothing
    letter == 'b' && return count != 0
    letter == 'i' && return count
    letter == 'f' && return reinterpret(Float64, count)
    letter == 'r' && return read!(io, Vector{UInt8}(undef, count))
    letter == 's' && return String(read(io, count))
    letter == 'I' && return parse(BigInt, String(read(io, count)); base=16)
    items = Any[]
    for _ in 1:(letter == 'l' ? count : 2count)
        push!(items, read_tree(io))
    end
    return letter == 'l' ? items : node(items...)
end

function write_head(io, letter, count)
    write(io, UInt8(letter))
    write(io, Int64(count))
end

function write_sized(io, letter, data)
    write_head(io, letter, sizeof(data))
    write(io, data)
end

"Write one tree to `io`. At a long run of bytes, move all that `io` holds to `pieces`, and add that run."
function write_tree(io, pieces, @nospecialize(tree))
    tree === nothing && return write_head(io, 'n', 0)
    tree isa Bool && return write_head(io, 'b', tree)
    tree isa Int64 && return write_head(io, 'i', tree)
    tree isa Float64 && return write_head(io, 'f', reinterpret(Int64, tree))
    if tree isa Vector{UInt8}
        write_head(io, 'r', length(tree))
        return length(tree) < MANY_BYTES ? write(io, tree) : push!(pieces, take!(io), tree)
    end
    tree isa String && return write_sized(io, 's', tree)
    tree isa BigInt && return write_sized(io, 'I', string(tree; base=16))
    write_head(io, tree isa Node ? 'd' : 'l', length(tree))
    for item in tree
        tree isa Node && write_tree(io, pieces, item.first)
        write_tree(io, pieces, tree isa Node ? item.second : item)
    end
end

"Return a tree as pieces of bytes, among which are its own long runs."
function pieces_of(@nospecialize(tree))
    io, pieces = IOBuffer(), Vector{UInt8}[]
    write_tree(io, pieces, tree)
    return push!(pieces, take!(io))
end

"Return a tree as bytes."
packed(@nospecialize(tree)) = foldl(append!, pieces_of(tree))
