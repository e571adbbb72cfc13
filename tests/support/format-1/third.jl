println("third: ", 1 / 3)
