"""The plugin on the worked example's committed recordings. tests/live has the rest."""

import shutil

import pytest

from parity.porting import naming

from commands import python
from samples import CASES, ROOT


@pytest.fixture
def example(pytester, monkeypatch):
    folder = shutil.copytree(
        ROOT / "docs/example",
        pytester.path / "docs/example",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    shutil.copytree(CASES, pytester.path / "fixtures/cases")
    monkeypatch.setenv("PYTHON_JULIACALL_EXE", "none")

    def run(*options, edit=None):
        if edit:
            name, old, new = edit
            text = (folder / name).read_text("utf-8")
            assert old in text
            (folder / name).write_text(text.replace(old, new), "utf-8")
        return pytester.runpytest_subprocess("-rN", *options)

    run.recordings = folder / "julia_recordings/test_port"
    return run


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        (
            "model.bse.iloc[order]",
            "model.bse.iloc[order] * (143 / 147) ** 0.5",
            "n = 148, so the degrees of freedom",
        ),
        ("[0, 3, 4, 1, 2]", "[0, 1, 2, 3, 4]", "another order"),
        (
            "stats.skew(values)",
            "values.skew()",
            "sample-adjusted skewness*BigFloat says*Python 2.0",
        ),
    ],
)
def test_a_planted_fault_fails_briefly_with_its_hint(example, old, new, hint):
    result = example(edit=("port.py", old, new))
    result.assert_outcomes(passed=3, failed=1)
    failure = result.stdout.str().split("= FAILURES =")[1]
    assert len(failure.splitlines()) < 15
    assert all(part in failure for part in hint.split("*")), failure


@pytest.mark.parametrize(
    ("edit", "failed", "words"),
    [
        (("reference.jl", "0.9]", "0.8]"), 4, "reference.jl has changed"),
        (("test_port.py", "[3, 77]", "[3, 78]"), 1, "the input args[0].sepal_width has changed"),
    ],
)
def test_an_edit_makes_replay_stale(example, edit, failed, words):
    before = {path: path.read_bytes() for path in example.recordings.iterdir()}
    result = example(edit=edit)
    result.assert_outcomes(failed=failed, passed=4 - failed)
    assert words in result.stdout.str()
    assert (
        "Fix it with: pytest --julia=record docs/example/test_port.py::test_lm"
        in result.stdout.str()
    )
    assert before == {path: path.read_bytes() for path in example.recordings.iterdir()}


def test_last_bits_of_an_input_are_not_a_change(example):
    example(
        edit=(
            "test_port.py",
            "    return iris",
            "    iris['petal_length'] *= 1 + 2.3e-16\n    return iris",
        )
    ).assert_outcomes(passed=4)


def test_nothing_is_recorded_without_julia(example):
    shutil.rmtree(example.recordings)
    example().assert_outcomes(failed=4)
    example("--julia=record").assert_outcomes(failed=4)
    assert not example.recordings.exists()


@pytest.mark.parametrize("options", [(), ("-n", "2"), ("-k", "test_lm")])
def test_reports_unused_recordings_and_writes_a_page(example, pytester, options):
    (example.recordings.parent / "test_deleted").mkdir()
    strays = ["test_port/test_gone.json", "test_port/test_lm.2.json", "test_deleted/test_a.json"]
    for stray in strays:
        (example.recordings.parent / stray).write_text("{}")
    result = example(
        "--parity-html=page.html",
        *options,
        edit=("test_port.py", '"GLM.jl stops', '"<script> stops'),
    )
    assert result.ret == 0
    listed = [line for line in result.outlines if line.endswith(".json")]
    assert listed == sorted(f"docs/example/julia_recordings/{stray}" for stray in strays)
    page = (pytester.path / "page.html").read_text("utf-8")
    assert "GLM 1.9" in page
    assert "<script>" not in page
    assert (
        "test_shape: deselected" if "-k" in options else "declared to differ: &lt;script&gt; stops"
    ) in page


def test_running_one_test_reports_no_others_recordings(example):
    assert "no test uses" not in example("docs/example/test_port.py::test_lm").stdout.str()


def test_names_are_distinct_whatever_the_file_system():
    names = [
        "t[a]",
        "t[A]",
        "t[a/b]",
        "t[a-b]",
        "t[../..]",
        "A::t",
        "B::t",
        "t",
        "T",
        "t[" + "x" * 999 + "]",
    ]
    stems = [naming.stem_of(name) for name in names]
    assert len({stem.lower() for stem in stems}) == len(names)
    assert all(len(stem) < 100 and not set(stem) & set("./:") for stem in stems)


def test_importing_the_plugin_loads_nothing_heavy():
    loaded = set(python("-c", "import parity.pytest_plugin, sys; print(*sys.modules)").out.split())
    assert "parity" in loaded
    assert not loaded & {"numpy", "linreg", "juliacall", "juliapkg", "mpmath"}
