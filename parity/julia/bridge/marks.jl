# Puts a mark before each statement of each function in a file, as the file is included.
#
# One walk finds the lines and marks them, so the total has no need of the compiler, and a line is
# reached only if a statement on it has begun. Code outside functions runs while loading, and has none.

include("definitions.jl")

"A source file whose functions note the lines that they run."
struct MarkedFile
    path::String  # as Julia names it
    real_path::String  # with no links, as Python is told
    text::String
    lines::Set{Int}  # on which a statement of a function begins
    functions::Vector{Any}  # the name and the first line of each definition
    hits::Vector{UInt8}  # 1 for each line that has run
end

function MarkedFile(path, text)
    line_count = count(==('\n'), text) + 1
    # Compiled code holds the address, and may outlive this object, so the memory is never freed.
    hits = unsafe_wrap(Array, Ptr{UInt8}(Libc.calloc(line_count, 1)), line_count)
    return MarkedFile(path, realpath(path), text, Set{Int}(), Any[], hits)
end

"The files that have been marked, by path."
const FILES = Dict{String,MarkedFile}()

"Return the code that notes a line as run."
function mark(file, line)
    # A pointer in the code would pass for C's state, and have the file loaded again for each call.
    address = UInt(pointer(file.hits, line))
    return Expr(:call, unsafe_store!, Expr(:call, Ptr{UInt8}, address), 0x01)
end

is_generated(code) = isexpr(code, :macrocall) && endswith(string(code.args[1]), "@generated")

"Return an expression like `code`, with `f` of each of its parts."
with_parts(@nospecialize(f), code) = Expr(code.head, map_any(f, code.args)...)

"Return code from outside any function, with marks in the functions that it defines."
function marked_definitions(@nospecialize(code), file)
    (!(code isa Expr) || code.head == :macro) && return code
    is_generated(code) && return marked_quotes(code, file)
    is_definition(code) || return with_parts(part -> marked_definitions(part, file), code)
    body = code.args[2]
    if is_named(code) && isexpr(body, :block) && !isempty(body.args) && body.args[1] isa LineNumberNode
        push!(file.functions, Any[string(bare(code.args[1]).args[1]), body.args[1].line])
    end
    return marked(code, file, false)
end

"Return a generated function with marks in what it quotes. The rest runs in the compiler."
function marked_quotes(@nospecialize(code), file)
    code isa Expr || return code
    is_quote = code.head == :quote
    return with_parts(part -> is_quote ? marked(part, file, false) : marked_quotes(part, file), code)
end

"""
Return a function, or a piece of its body, with marks.

A macro must see its arguments as they were written, so those get their marks once it has been
expanded. Then `is_expanded` is true, and only the lines that were found before count.
"""
function marked(@nospecialize(code), file, is_expanded)
    (!(code isa Expr) || code.head == :quote) && return code
    is_definition(code) && return Expr(code.head, code.args[1], marked_body(code.args[2], file, is_expanded))
    code.head == :block && return marked_block(code, file, is_expanded)
    made = with_parts(part -> marked(part, file, is_expanded), code)
    if code.head == :macrocall && made != code
        return Expr(:macrocall, GlobalRef(@__MODULE__, Symbol("@expand_and_mark")), code.args[2], file.path, code)
    end
    return made
end

macro expand_and_mark(path, code)
    return esc(marked(macroexpand(__module__, code), FILES[path], true))
end

"Return a function's body with marks. The first is for the line of its signature."
function marked_body(@nospecialize(body), file, is_expanded)
    if !isexpr(body, :block) || isempty(body.args) || !(body.args[1] isa LineNumberNode)
        return marked(body, file, is_expanded)
    end
    is_empty = all(Base.Fix2(isa, LineNumberNode), body.args)
    return marked_block(Expr(:block, body.args[1], nothing, body.args[2:(is_empty ? 1 : end)]...), file, is_expanded)
end

"Return a block with a mark before each statement."
function marked_block(block, file, is_expanded)
    made, previous = Expr(:block), nothing
    for part in block.args
        if previous isa LineNumberNode && !(part isa LineNumberNode) && string(previous.file) == file.path
            is_expanded || push!(file.lines, previous.line)
            previous.line in file.lines && push!(made.args, mark(file, previous.line))
        end
        push!(made.args, marked(part, file, is_expanded))
        previous = part
    end
    return made
end
