"""Turn a formula and its data into the columns of a model.

`design.from_formula` takes these steps in order:

1. `syntax` parses the text into terms and factors, and `frames` takes their columns from the data.
2. `expressions` runs each factor's code, which `rewriting` has cut into steps, with the names in
   `functions`. `gaps` keeps a missing value missing, and `date_choice` decides between real dates
   and day counts.
3. `coding` sorts the results into numbers and labels, and `values` holds them for all factors.
4. `layout` lists the model's columns, and makes them a block of rows at a time.

`recipe` repeats this for new rows, unless `pooling` finds that a factor depends on other rows.
"""
