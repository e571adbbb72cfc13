"""What an audit learns from Julia, and how one recording holds it: a line for each call."""

import ast
from dataclasses import dataclass, field, replace
from typing import Any

from parity.library.audit.cases import Case, Method, Parameter, Survey
from parity.library.audit.examining import Entry
from parity.recordings.store import ANSWER_PARTS, Recording
from parity.report.coverage import Coverage, FileCoverage
from parity.values import codec
from parity.values.kinds import Record


@dataclass
class Answers:
    """All that Julia has told an audit."""

    survey: Survey
    entries: dict[str, Entry] = field(default_factory=dict)  # by the key of the case
    sought: list[str] = field(default_factory=list)  # the paths of the functions that paired
    compared: list[str] = field(default_factory=list)  # the paths of those that were not unchecked
    obstacles: dict[str, str] = field(default_factory=dict)  # why one has no calls, by its path
    unthrown: dict[str, str] = field(default_factory=dict)  # as in Sighting; by the case's key
    specials: set[str] = field(default_factory=set)  # as in Examiner
    notes: list[str] = field(default_factory=list)
    coverage: Coverage = field(default_factory=lambda: Coverage([]))


def packed(answers: Answers) -> Record:
    """Return a recording's `result`."""
    survey = answers.survey
    states = {case.state_key: case.state for case, _ in answers.entries.values()}
    calls: dict[str, list[str]] = {}
    for case, answer in answers.entries.values():
        parts = _parts_of(case) | {name: getattr(answer, name) for name in ANSWER_PARTS}
        parts["state"] = list(states).index(case.state_key) or None
        parts["unthrown"] = answers.unthrown.get(case.key)
        parts["special"] = case.key in answers.specials
        calls.setdefault(case.path, []).append(_line(parts))
    methods = {
        path: repr([(file, line, list(map(tuple, parameters))) for file, line, parameters in found])
        for path, found in survey.methods.items()
    }
    files = [
        repr((file.name, list(file.lines), file.missed, list(file.functions)))
        for file in answers.coverage.files
    ]
    return Record(
        methods=Record(methods),
        types=_line(dict(structs=survey.structs, enums=survey.enums, choices=survey.choices)),
        sought=" ".join(answers.sought),
        compared=" ".join(answers.compared),
        obstacles=Record(answers.obstacles),
        notes=answers.notes,
        coverage=files,
        states=[
            [_line(_parts_of(setting) | {"path": setting.path}) for setting in state]
            for state in states.values()
        ],
        calls=Record(calls),
    )


def unpacked(recording: Recording) -> Answers:
    """Return what `packed` gave this recording's result for."""
    stored, types = recording.result, _read(recording.result["types"])
    methods = {
        path: [
            Method(file, line, tuple(Parameter(*parts) for parts in parameters))
            for file, line, parameters in ast.literal_eval(text)
        ]
        for path, text in stored["methods"].items()
    }
    files = [
        FileCoverage(name, "", lines, frozenset(lines) - set(missed), functions)
        for name, lines, missed, functions in map(ast.literal_eval, stored["coverage"])
    ]
    survey = Survey(methods, types.get("structs", {}), types.get("enums", {}), types["choices"])
    answers = Answers(survey, {}, stored["sought"].split(), stored["compared"].split())
    answers.obstacles = stored["obstacles"]
    answers.notes, answers.coverage = stored["notes"], Coverage(files)
    states = [
        tuple(_case_of(parts["path"], parts, ()) for parts in map(_read, lines))
        for lines in stored["states"]
    ]
    for path, lines in stored["calls"].items():
        for parts in map(_read, lines):
            case = _case_of(path, parts, states[parts.get("state", 0)])
            answer: dict[str, Any] = {name: parts.get(name) for name in ANSWER_PARTS}
            answer["effects"] = answer["effects"] or {}
            answers.entries[case.key] = Entry(
                case, replace(recording, inputs=case.inputs, **answer)
            )
            if "special" in parts:
                answers.specials.add(case.key)
            if "unthrown" in parts:
                answers.unthrown[case.key] = parts["unthrown"]
    return answers


def _parts_of(case: Case) -> dict[str, Any]:
    return dict(args=list(case.args), kwargs=Record(case.kwargs), driven=case.is_driven or None)


def _case_of(path: str, parts: dict[str, Any], state: tuple[Case, ...]) -> Case:
    return Case(path, tuple(parts["args"]), parts.get("kwargs", {}), state, "driven" in parts)


def _line(parts: dict[str, Any]) -> str:
    """Return the parts that say something as one Python literal, which JSON needn't escape."""

    def is_empty(name: str, value: Any) -> bool:
        is_blank = value is False or (isinstance(value, dict) and not value)
        return value is None or (is_blank and name != "result")

    return repr(
        {name: codec.encode(item) for name, item in parts.items() if not is_empty(name, item)}
    )


def _read(line: str) -> dict[str, Any]:
    return {name: codec.decode(tree) for name, tree in ast.literal_eval(line).items()}
