"""Plant one-token faults in a right port, and count how many a recorded audit finds.

    python -m tests.support.planting FOLDER [--seconds N] [--sample N] [LIBRARY ...]

records each library's audit in FOLDER once, and replays it against each faulty port.
"""

import argparse
import ast
import copy
import gc
import os
import random
import sys
import types
from pathlib import Path
from typing import NamedTuple

from parity.engine.checks import Checker
from parity.errors import ParityError
from parity.julia import hosts
from parity.julia.installation import Setup
from parity.julia.session import Julia
from parity.library.audit.audits import audit_of, run_audit
from parity.values.names import loose_name

LIBRARIES = Path(__file__).parents[1] / "live" / "libraries"
NAMES = sorted(folder.name for folder in LIBRARIES.iterdir())
OPERATORS = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult},
    **{ast.Pow: ast.Mult, ast.And: ast.Or, ast.Or: ast.And, ast.USub: ast.UAdd},
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt},
    **{ast.Eq: ast.NotEq, ast.NotIn: ast.In},
}
FUNCTIONS = {"min": "max", "max": "min", "floor": "ceil", "ceil": "floor", "sqrt": "exp"}
FUNCTIONS |= {"exp": "expm1", "log": "log1p", "isnan": "isinf", "isinf": "isnan", "abs": "float"}


class Fault(NamedTuple):
    function: str  # or the class, for its constructor
    label: str
    tree: ast.Module


def _changes(node, parameters):
    """Yield each attribute of a node that holds one token, with another token for it."""
    if type(getattr(node, "op", None)) in OPERATORS:
        yield "op", OPERATORS[type(node.op)]()
    for position, operator in enumerate(getattr(node, "ops", ())):
        if type(operator) in OPERATORS:
            others = list(node.ops)
            others[position] = OPERATORS[type(operator)]()
            yield "ops", others
    match node:
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value)):
            yield "value", value + 1
        case ast.Constant(value=float(value)):
            yield "value", value * 1.1 or 1.0
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in FUNCTIONS:
            yield "id" if isinstance(node, ast.Name) else "attr", FUNCTIONS[name]
        case ast.Name(id=name, ctx=ast.Load()) if name in parameters and len(parameters) > 1:
            yield "id", parameters[parameters.index(name) - 1]


def _parts(tree):
    """Yield each function and each field of a class, with the name that Julia knows it by."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        for part in node.body if isinstance(node, ast.ClassDef) else ():
            name = getattr(part, "name", "__init__")
            yield node.name if name.endswith("init__") else name, part


def faults_in(source):
    """Return every one-token fault that the rules above make, but for those in an error's text."""
    tree, faults = ast.parse(source), []
    for function, part in _parts(tree):
        names = [node.arg for node in ast.walk(part) if isinstance(node, ast.arg)]
        parameters = [name for name in names if name not in ("self", "name")]
        raised = [node for node in ast.walk(part) if isinstance(node, ast.Raise)]
        in_text = {id(node) for statement in raised for node in ast.walk(statement)}
        for node in (node for node in ast.walk(part) if id(node) not in in_text):
            for attribute, token in _changes(node, parameters):
                right, original = ast.unparse(node), getattr(node, attribute)
                setattr(node, attribute, token)
                label = f"{node.lineno}:{node.col_offset} {right:.60} -> {ast.unparse(node):.60}"
                faults.append(Fault(function, label, copy.deepcopy(tree)))
                setattr(node, attribute, original)
    return faults


def audit(name, tree, folder, seconds, julia=None):
    """Audit this version of a library's port: from the recording, or with `julia` to record it."""
    module = sys.modules[name] = types.ModuleType(name)
    try:
        exec(compile(tree, f"{name}.py", "exec"), vars(module))
        (reference,) = (file.name for file in (LIBRARIES / name).glob("[A-Z]*.jl"))
        asked = audit_of(reference, module, {"drivers": ["example.jl"], "seconds": seconds})
        mode = "update" if julia else "replay"
        checker = Checker(mode, julia, LIBRARIES / name, None, "", len, lists_fields=False)
        return run_audit(asked, checker, folder / f"{name}-{seconds:g}.json")
    finally:
        del sys.modules[name]


def outcome_of(name, fault, folder, seconds):
    """Return "named", "caught" if the origins are not just the faulty function, or "missed"."""
    try:
        origins = audit(name, fault.tree, folder, seconds).origins
    except ParityError as error:
        return f"caught ({error})"
    if list(map(loose_name, origins)) == [loose_name(fault.function)]:
        return "named"
    return f"caught ({', '.join(origins)})" if origins else "missed"


def count(name, folder, seconds, sample=None):
    """Record a library's audit, and yield each fault with its outcome. The right port must hold."""
    source = (LIBRARIES / name / f"{name}.py").read_text("utf-8")
    with Julia(lambda: hosts.plain(Setup())) as julia:
        right = audit(name, ast.parse(source), folder, seconds, julia)
    assert right.holds, right.as_text()
    faults = faults_in(source)
    for fault in random.Random(1).sample(faults, min(sample or len(faults), len(faults))):
        yield fault, outcome_of(name, fault, folder, seconds)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--sample", type=int)
    args = parser.parse_args()
    for name in args.names:
        for fault, outcome in count(name, args.folder, args.seconds, args.sample):
            gc.freeze()  # or each fork spends seconds on collecting the faults' trees
            os.environ["PARITY_TIMEOUT"] = "5"  # some faults make endless loops
            print(name, outcome, fault.function, fault.label, sep="\t", flush=True)
        del os.environ["PARITY_TIMEOUT"]


if __name__ == "__main__":
    main()
