# GLM.jl's fitted models: what they found, and what they were asked to fit.

const GLM_PACKAGE = Base.PkgId(Base.UUID("38e38edf-8417-5370-95a0-9cbb8c7f171a"), "GLM")
const STATS_MODELS = Base.PkgId(Base.UUID("3eaba693-59b7-5ba5-a881-562e759f1c8d"), "StatsModels")

"Return the model without the wrapper that a formula adds."
bare_model(@nospecialize(value)) = is_from(STATS_MODELS, :TableRegressionModel, value) ? value.model : value

function is_fitted_model(@nospecialize(value))
    model = bare_model(value)
    return is_from(GLM_PACKAGE, :LinearModel, model) || is_from(GLM_PACKAGE, :GeneralizedLinearModel, model)
end

floats_node(@nospecialize(cells)) = to_tree(Array{Float64}(cells), false, 0)

"Return the tree of a fitted model's estimates and totals, with its problem."
function model_node(@nospecialize(value))
    GLM, model = loaded(GLM_PACKAGE), bare_model(value)
    is_named, estimates = model !== value, GLM.coef(model)
    terms = is_named ? GLM.coefnames(value) : map_any(index -> "x$index", eachindex(estimates))
    totals = Any[Any["n", GLM.nobs(model)], Any["df_resid", GLM.dof_residual(model)], Any["deviance", GLM.deviance(model)]]
    if model isa GLM.LinearModel  # with no intercept, `r2` warns of a call that the user never made
        push!(totals, Any["r2", Base.CoreLogging.with_logger(() -> GLM.r2(model), Base.CoreLogging.NullLogger())])
    end
    return node("type", "fitted", "fields", node(
        "terms", map_any(text_node, terms), "is_named", is_named,
        "coef", floats_node(estimates), "se", floats_node(GLM.stderror(model)),
        "totals", node("type", "record", "items", map_any(pair -> Any[pair[1], Float64(pair[2])], totals)),
        "problem", problem_node(GLM, model),
    ))
end

"Return the tree of what the model was asked to fit, from which the referee fits it again."
function problem_node(GLM, @nospecialize(model))
    response, rows = model.rr, length(model.rr.y)
    is_linear = model isa GLM.LinearModel
    return node("type", "problem", "fields", node(
        "family", is_linear ? "Normal" : replace(string(nameof(typeof(response.d))), "Bernoulli" => "Binomial"),
        "link", is_linear ? "Identity" : replace(string(nameof(typeof(response.link))), r"Link$" => ""),
        "matrix", floats_node(GLM.modelmatrix(model)), "y", floats_node(response.y),
        "counts", floats_node(isempty(response.wts) ? ones(rows) : response.wts),
        "precisions", floats_node(ones(rows)),
        "offset", floats_node(isempty(response.offset) ? zeros(rows) : response.offset),
        "is_centred", GLM.hasintercept(model),
    ))
end
