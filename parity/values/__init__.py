"""Plain values: what users' objects become on their way to Julia, a recording or a comparison.

A plain value is None, a bool, int, float, complex, str, range or time of day; a NumPy scalar that
Python lacks; a NumPy array of numbers, strings or times, masked where cells are missing; one of
the classes in `kinds`; or a list, tuple or dict of these. The codec writes a plain value as a
tree of JSON's types, which is what recordings hold and what Julia's bridge reads and writes:

    user's object --plain.py--> plain value <--codec.py--> tree <--bridge/*.jl--> Julia's value

To accept a new Python type that an existing plain value can stand for, do step 2 alone. For a
new Julia type of that sort, do step 5 alone. To add a new kind of value, follow `Sparse`:

1. kinds.py: define a frozen dataclass for it. An immutable standard type can be its own.
2. plain.py: convert the user's object to it, in `_from_scalar`, or in `_from_collection` if it
   has a length. List the class in `_ALREADY_PLAIN`.
3. codec.py: write it as `{"type": "its name", ...}` and read that back. The module's docstring
   says where.
4. parity/julia/bridge/arguments.jl: build Julia's value from that tree, in `from_node`.
5. parity/julia/bridge/results.jl: build that tree from Julia's value: a number or an array in
   `cells_node`, and anything else in `object_node`. For a new type of number, also make
   `dtype_of` return `nothing`, or its arrays are rounded to Float64.
6. parity/compare/forms.py: turn it into an array or a dict, in `coerce_to_match`. The docstring
   of `parity.compare` says what to do if neither fits. If the type has passed as a float so far,
   keep it matching floats, which is what earlier recordings hold.
7. parity/recordings/input_changes.py: tell whether it has changed since it was recorded, if `==`
   can't. If it holds floats, also let replace.py put other floats into the user's object, and
   parity/referee/probes.py move them.
8. text.py: show it in messages, if its `repr` won't do.
9. tests/support/values.py: add pairs to `AGREEING` and `DIFFERING`, which go through a real Julia
   when you run `pytest tests/parity/test_compare.py --julia=record`. An edit to the bridge makes
   no recording stale, so `--julia=update` would replay the old answers.
"""

# This module imports nothing, so that `from parity import Both` stays cheap in every pytest run.
