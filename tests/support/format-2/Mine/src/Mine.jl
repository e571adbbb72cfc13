module Mine
twice(x) = 2x
end
