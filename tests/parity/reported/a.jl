const MARKUP = "<script>alert(1)</script>"

f(; x) = Dict("slip" => 1.0, MARKUP => MARKUP, "far" => [1.0, 2.0], "x"^300 => 1.0)
