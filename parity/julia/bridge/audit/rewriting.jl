# Rewrites a library's source as it loads, so that it reports its calls, comparisons and branches.
module Rewriting

Base.Experimental.@compiler_options compile=min optimize=0 infer=false
using Base.Meta: isexpr
using ..Catching: DEFINITIONS, Definition, beside_a_tie, branch, built, clamped, compared, defaulted, enter, leave, note_turn, skips, sought,
    tick, written
using ..Tracing: zeroed
using ..Tracing.Rewriting: PLAIN_MACROS, bare, first_line, is_macro, is_named, last_name

const COMPARISONS = Any[:<, :<=, :≤, :>, :>=, :≥, :(==), :!=, :≠, :min, :max]
"These count as branches wherever they stand."
const TESTS = Any[:isnan, :isinf, :isfinite, :isempty]
"The strings, Symbols and integers that the library looks for with `==`, `in` or a Dict."
const CHOICES = Any[]
const SITE_COUNT = Ref(0)

new_site() = SITE_COUNT[] += 1
this_module() = Expr(:macrocall, Symbol("@__MODULE__"), nothing)
is_include(@nospecialize(code)) = isexpr(code, :call, 2) && code.args[1] === :include
is_closed(@nospecialize(code)) =
    !(code isa Expr) || code.head in (:quote, :macro) || code.head == :macrocall && !is_macro(code, PLAIN_MACROS)

"Run a file of the library in a module, rewritten."
function include_library(scope, path)
    file = abspath(dirname(Base.source_path("")), path)
    return Base.include(code -> rewrite_top(code, file), scope, file)
end

"Return code from outside any function, with each definition and `include` in it rewritten."
function rewrite_top(@nospecialize(code), file)
    is_closed(code) && return code
    is_include(code) && return Expr(:call, include_library, this_module(), code.args[2])
    is_named(code) && return rewrite_definition(code, file)
    isexpr(code, :call, 3) && code.args[1] === :(=>) && note_choices(code.args[2])
    made = Expr(code.head, map(part -> rewrite_top(part, file), code.args)...)
    if code.head == :module
        pushfirst!(made.args[3].args, Expr(:call, note_module, this_module()))
    end
    return made
end

const MODULES = Any[]
note_module(scope) = (push!(MODULES, scope); nothing)

"Return a definition that reports each call. One whose arguments can't be named stays as it is."
function rewrite_definition(code, file)
    signature = deepcopy(code.args[1])
    call = bare(signature)
    name = isexpr(call.args[1], :curly) ? call.args[1].args[1] : call.args[1]
    last_name(name) === nothing && return code
    definition = Definition(name, file, first_line(code, 0))
    push!(DEFINITIONS, definition)
    args, kwargs = Expr(:ref, Any), Expr(:ref, Any)
    for position in 2:length(call.args)
        part = call.args[position]
        if isexpr(part, :parameters)
            map!(keyword -> add_parameter!(kwargs, keyword, definition, true), part.args, part.args)
        else
            call.args[position] = add_parameter!(args, part, definition, false)
        end
    end
    frame = gensym()
    body = Expr(:try, rewrite(with_specials_noted(code.args[2])), false, false, :($leave($frame)))
    place = LineNumberNode(definition.line, Symbol(file))
    start = :($frame = $skips($(length(DEFINITIONS))) ? nothing : $enter($(length(DEFINITIONS)), $args, $kwargs))
    return Expr(code.head, signature, Expr(:block, place, start, body))
end

"""
Return a function's body, in which each `Inf` or `NaN` that may be its answer goes through `written`.

That is one in a branch, a `return` or the last statement. Any other may only start a search for a minimum.
"""
function with_specials_noted(body)
    statements = isexpr(body, :block) ? body.args : Any[body]
    noted = (specials_noted(part, position == length(statements)) for (position, part) in enumerate(statements))
    return Expr(:block, noted...)
end

function specials_noted(@nospecialize(code), may_be_answer)
    may_be_answer && code in (:Inf, :NaN) && return :($written($code))
    (is_closed(code) || code.head in (:parameters, :local, :global)) && return code
    may_be_answer |= code.head in (:if, :&&, :||, :return)
    parts = Any[specials_noted(part, may_be_answer) for part in code.args]
    if endswith(string(code.head), "=") || code.head in (:kw, :->, :function)  # a variable may be called Inf
        parts[1] = code.args[1]
    end
    return Expr(code.head, parts...)
end

"Add a parameter to the definition and its value to `values`, and return it as it must then be written."
function add_parameter!(values, @nospecialize(parameter), definition, is_keyword)
    head = isexpr(parameter, (:kw, :...)) ? parameter.head : nothing
    declared = head === nothing ? parameter : parameter.args[1]
    if isexpr(declared, :(::), 1)
        declared = Expr(:(::), gensym(), declared.args[1])
    end
    name, type = isexpr(declared, :(::)) ? declared.args : (declared, :Any)
    if !(name isa Symbol) || all(==('_'), string(name))
        push!(values.args, undef)  # which has no form in Python, so the call is not kept
        return parameter
    elseif head == :...
        push!(values.args, Expr(:..., name))
        return Expr(:..., declared)
    end
    push!(values.args, is_keyword ? :($(QuoteNode(name)) => $name) : name)
    push!(definition.parameters, (string(name), string(type), is_keyword, head == :kw))
    head == :kw || return declared
    parameter.args[2] isa QuoteNode && note_choices(parameter.args[2])
    return Expr(:kw, declared, :($defaulted($(length(DEFINITIONS)), $(string(name)), $(parameter.args[2]))))
end

"Return part of a function's body, with each comparison, branch and loop reported."
function rewrite(@nospecialize(code))
    is_closed(code) && return code
    if code.head == :comparison
        return rewrite_chain(code.args)
    end
    made = Expr(code.head, map(rewrite, code.args)...)
    if code.head in (:if, :elseif, :while, :&&, :||)
        made.args[1] = :($branch($(new_site()), $(made.args[1])))
    elseif code.head == :for
        made.args[2] = Expr(:block, :($tick()), last_turn_check(code.args[1]), made.args[2])
    elseif code.head == :block
        note_exceptions!(made.args)
    elseif code.head == :call
        code.args[1] in (:(==), :!=, :in, :∈, :∉, :(===)) && foreach(note_choices, code.args[2:end])
        code.args[1] === :(=>) && note_choices(code.args[2])
        return reporting_call(made)
    end
    return made
end

"Return a call that reports the choice that it makes, if it makes one."
function reporting_call(call)
    name, count = call.args[1], length(call.args) - 1
    (name === :similar || :undef in call.args) && return :($zeroed($call))
    any(part -> isexpr(part, (:parameters, :kw, :...)), call.args) && return call
    if count == 2 && name in (:in, :∈, :∉) && isexpr(call.args[3], (:tuple, :vect))
        sites = [new_site() for _ in call.args[3].args]
        return Expr(:call, sought, (sites...,), call.args...)
    elseif count == 2 && name in COMPARISONS
        return Expr(:call, compared, new_site(), call.args...)
    elseif count == 3 && name === :clamp
        return Expr(:call, clamped, new_site(), new_site(), call.args...)
    elseif count == 1 && name === :round || count == 2 && name === :round && call.args[2] === :Int
        return Expr(:call, call.args[1:end-1]..., :($beside_a_tie($(new_site()), $(last(call.args)))))
    end
    return name in TESTS ? :($branch($(new_site()), $call)) : call
end

"Return code that reports the last turn of a loop such as `for i in 1:n`."
function last_turn_check(head)
    isexpr(head, :(=)) && isexpr(head.args[2], :call, 3) || return nothing
    counter, (operator, _, stop) = head.args[1], head.args[2].args
    is_counted = operator === :(:) && counter isa Symbol && counter !== :_ && stop isa Symbol
    return is_counted ? :($note_turn($counter == $stop)) : nothing
end

"Have each statement that only builds an exception report that."
function note_exceptions!(statements)
    for position in 2:length(statements)
        place, code = statements[position-1], statements[position]
        if place isa LineNumberNode && isexpr(code, :call) && endswith(string(code.args[1]), r"Error|Exception|Mismatch")
            statements[position] = :($built($("$(code.args[1]) at $(basename(string(place.file))):$(place.line)"), $code))
        end
    end
end

"Return a chain such as `a < b <= c` as two comparisons that evaluate `b` once."
function rewrite_chain(parts)
    length(parts) == 3 && return rewrite(Expr(:call, parts[2], parts[1], parts[3]))
    all(in(COMPARISONS), parts[2:2:end]) || return Expr(:comparison, parts...)
    middle = gensym()
    first_link = rewrite(Expr(:call, parts[2], parts[1], middle))
    others = rewrite_chain(Any[middle, parts[4:end]...])
    return :(let $middle = $(rewrite(parts[3])); $first_link && $others end)
end

function note_choices(@nospecialize(code))
    code isa Union{String,Int} && push!(CHOICES, code)
    code isa QuoteNode && code.value isa Symbol && push!(CHOICES, code.value)
    isexpr(code, (:tuple, :vect)) && foreach(note_choices, code.args)
end

end
