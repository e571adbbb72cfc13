print("third:", 1 / 3)
