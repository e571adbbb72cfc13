half(x) = x / 2
