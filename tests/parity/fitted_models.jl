using GLM

labelled(labels, models) = NamedTuple(Symbol.(labels) .=> models)

"Return a model of y on w and x for each label, in which x has the name that goes with the label."
function named(labels, names, w, x, y)
    models = map(Symbol.(names)) do name
        lm(term(:y) ~ term(0) + term(:w) + term(name), (; y, w, name => x))
    end
    return labelled(labels, models)
end

"Return a model of y on the matrix of w and x for each label."
numbered(labels, w, x, y) = labelled(labels, [lm([w x], y) for _ in labels])
