using Statistics

spread(x; corrected=true) = (std=std(x; corrected), n=length(x))

function center!(x)
    level = mean(x)
    x .-= level
    return level
end
