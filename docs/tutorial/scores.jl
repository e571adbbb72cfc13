using Statistics

"Say how many standard deviations each value lies from the mean."
function standardize(values)
    center, spread = mean(values), std(values)
    return (center=center, spread=spread, scores=(values .- center) ./ spread)
end
