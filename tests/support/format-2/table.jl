factor = parse(Float64, read("factor.txt", String))
println("factor ", factor)
write("table.txt", "1 $(factor / 3)\n")
