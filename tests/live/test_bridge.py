import math
import signal
import subprocess
import sys
import time
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import psutil
import pytest
from hypothesis import HealthCheck, given, settings

from parity.compare.fields import compare
from parity.errors import JuliaError
from parity.julia import hosts
from parity.julia.installation import Setup
from parity.julia.session import Julia
from parity.recordings.input_changes import is_same
from parity.values.plain import to_plain

from running import heed_signals
from values import VALUES

CUBE = np.arange(24.0).reshape(2, 3, 4)
FRAME = pd.DataFrame({"a": [1.5, math.nan], "b": ["é", None]})


@pytest.fixture(params=["bridge", "julia"], ids=["plain", "juliacall"])
def host(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def call(host, write):
    return lambda source, *args, **options: (
        host.call(write(source, "f.jl"), "f", to_plain(args), **options).value
    )


@pytest.mark.parametrize(
    ("value", "julia_type"),
    [
        (True, "Bool"),
        (-(2**70), "BigInt"),
        (-0.0, "Float64"),
        (1 - 2j, "ComplexF64"),
        ("NaN", "String"),
        (None, "Nothing"),
        (pd.NA, "Missing"),
        ([], "Vector{Float64}"),
        ([1, None], "Vector{Union{Missing,Int}}"),
        ([[1.0], [2.0, math.nan]], "Vector{Vector{Float64}}"),
        ((1, "a"), "Tuple{Int,String}"),
        (CUBE.T[::2], "Array{Float64,3}"),
        (np.eye(2, 3, dtype=np.float32), "Matrix{Float32}"),
        (np.array([["a", "b", "c"], ["d", "e", "f"]]), "Matrix{String}"),
        ({"a": 1.0, "b": 2.0}, "Dict{String,Float64}"),
        (namedtuple("Point", "x y")(1, 2.0), "@NamedTuple{x::Int,y::Float64}"),
        (np.ma.masked_equal(CUBE, 7), "Array{Union{Missing,Float64},3}"),
        (FRAME, "NamedTuple{(:a,:b)}"),
        (pl.DataFrame({"a": [math.nan, None], "e": ["u", "v"]}), "NamedTuple{(:a,:e)}"),
    ],
)
def test_a_value_arrives_with_its_type_and_comes_back(call, value, julia_type):
    back = call(f"f(x::{julia_type}) = x", value)
    assert is_same(to_plain(value), back)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(VALUES)
def test_any_value_comes_back_and_counts_as_unchanged(bridge, write, value):
    answer = bridge.call(write("f(x) = x", "f.jl"), "f", to_plain((value,)))
    assert compare(answer.value, to_plain(value), 17).holds
    assert answer.effects == {}


def test_indices_and_missing_mean_the_same_in_julia(call):
    assert call("f(a) = a[2, 1, 3]", CUBE) == CUBE[1, 0, 2]
    assert call("f() = [1 2 3; 4 5 6]'").tolist() == [[1, 4], [2, 5], [3, 6]]
    assert call("f(t, v) = (ismissing(t.a[2]), isnan(v[1]))", FRAME, [math.nan]) == (True, True)


@pytest.mark.usefixtures("packages")
def test_categories_keep_their_levels(write):
    columns = (
        pd.Categorical(["u", None], ["v", "u"], ordered=True),
        pl.Series(["u", "u"], dtype=pl.Enum(["v", "u"])),
    )
    path = write("f(x) = x\ncode(x) = Int(x.refs[1])", "f.jl")
    with Julia(lambda: hosts.plain(Setup())) as julia:
        for column in map(to_plain, columns):
            assert is_same(column, julia.call(path, "f", [column]).value)
            assert julia.call(path, "code", [column]).value == 2


@pytest.mark.parametrize(
    ("julia_value", "python"),
    [
        ('big"1e400"', math.inf),
        ('big"1e-400"', 0.0),
        ('big"1.4e-323"', 1.5e-323),
        ('[big"1.0", big"-1e400"]', [1.0, -math.inf]),
        ('[big"1e-400" 1]', np.array([[0.0, 1.0]])),
        ('complex(1, big"1e400")', complex(1, math.inf)),
        ("1 // big(10)^400", 0.0),
        ("Real[2^60 + 1, 0.5]", (2**60, 0.5)),
    ],
)
def test_a_number_is_not_taken_for_what_float64_makes_of_it(bridge, write, julia_value, python):
    answer = bridge.call(write(f"f() = {julia_value}", "f.jl"), "f")
    assert not compare(answer.value, to_plain(python)).holds


def test_a_scalar_keeps_its_type(call):
    assert call("f(a, b) = (a * a, b^19)", np.uint8(200), np.float32(1000)) == (64, math.inf)


def test_a_struct_that_passes_for_an_array_or_a_number_keeps_its_other_fields(call):
    source = """
        struct Series <: AbstractVector{Float64}; values; step; end
        Base.size(s::Series) = size(s.values)
        Base.getindex(s::Series, i) = s.values[i]
        struct Dual <: Real; value; slope; end
        Base.Float64(d::Dual) = d.value
        f() = (Series([1.0], 2), [Dual(1.0, 3.0)])
    """
    assert call(source) == ({"values": [1.0], "step": 2}, [{"value": 1.0, "slope": 3.0}])


def test_no_call_sees_what_an_earlier_one_left(bridge, write):
    path = write("const SEEN = Dict()\nf(x) = get!(SEEN, 0, x)", "f.jl")
    assert [bridge.call(path, "f", [x]).value for x in (1, 2)] == [1, 2]


def test_a_file_with_no_state_is_loaded_once(bridge, write, capsys):
    path = write('println("loading")\nconst A = 2\nstruct B end\nf(x) = map(y -> A, x)', "f.jl")
    assert [bridge.call(path, "f", [x]).value for x in (1, 2)] == [2, 2]
    assert capsys.readouterr().err == "loading\n"


def test_data_is_read_again_after_an_edit_and_from_the_current_folder(bridge, write, monkeypatch):
    path = write('const DATA = read("k.txt", String)\nf() = DATA', "f.jl")
    monkeypatch.chdir(path.parent)
    for text in "12":
        assert bridge.call(path, "f", depends=[write(text, "k.txt")]).value == text


def test_a_bigfloat_in_range_is_a_number(call):
    assert call('f() = (big"0.1", big(Inf), big(5e-324), [1 // 2])') == (
        0.1,
        math.inf,
        5e-324,
        [0.5],
    )


def test_structs_and_factorisations_come_back_as_records(call):
    found = call("using LinearAlgebra\nstruct Fit; parts; end\nf(a) = Fit(qr(a))", CUBE[0].T)[
        "parts"
    ]
    np.testing.assert_allclose(found["Q"] @ found["R"], CUBE[0].T, atol=1e-13)


def test_julia_cannot_change_the_inputs_and_may_print(call, capsys):
    values = np.ones(3)
    assert (
        call('f(x; by) = (println("hello"); x .*= by)', values, kwargs={"by": 2}).tolist()
        == [2] * 3
    )
    assert values.tolist() == [1] * 3
    assert capsys.readouterr().err == "hello\n"


def test_each_file_has_its_own_module_and_an_edit_is_loaded(host, write):
    assert host.call(write("const A = 1\nf() = A", "a.jl"), "f").value == 1
    assert host.call(write("f() = @isdefined A", "b.jl"), "f").value is False
    assert host.call(write("const A = 2\nf() = A", "a.jl"), "f").value == 2


def test_only_bigfloat_results_count_as_the_arbiters(call):
    wide = call("f(x) = (a=(x[1] + 1e-30) - x[1], b=0.5)", [1.0], widen="floats")
    assert wide == {"a": 1e-30, "b": None}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("\nf() = sqrt(-1)", "at f.jl:2: DomainError"),
        ("f( = 1", "ParseError"),
        ("g() = 1", "defines no `f`"),
        ("f() = sin", "unsupported"),
        ('f() = Dict(:a => 1, "a" => 2)', "two keys"),
        ("using Statistcs", "Package Statistcs not found.*\n.*spelt right"),
        ("f() = f() + 1", "StackOverflowError"),
    ],
)
def test_an_error_is_short_and_leaves_julia_usable(call, source, words):
    with pytest.raises(JuliaError, match=words) as raised:
        call(source)
    assert len(str(raised.value).splitlines()) <= 7
    assert call("f() = 1") == 1


def test_a_file_edited_while_julia_runs_gives_no_answer(call):
    with pytest.raises(JuliaError, match="changed while Julia ran"):
        call('f() = (sleep(0.05); write(@__FILE__, "f() = 2"); 1)')


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("exit(0)", "exited with status 0"),
        ("ccall(:abort, Cvoid, ())", "crashed"),
        ("while true end", "stopped after 5 s"),
    ],
)
def test_an_exit_a_crash_or_a_time_out_leaves_no_process(write, monkeypatch, body, words):
    monkeypatch.setenv("PARITY_TIMEOUT", "5" if "while" in body else "120")
    path, before = (
        write(f"f() = {body}\ng() = 1", "f.jl"),
        psutil.Process().children(recursive=True),
    )
    with Julia(lambda: hosts.plain(Setup())) as julia:
        with pytest.raises(JuliaError, match=words):
            julia.call(path, "f")
        assert psutil.Process().children(recursive=True) == before
        assert julia.call(path, "g").value == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Unix signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_stopping_pytest_in_a_julia_loop_leaves_no_process_and_no_file(write, tmp_path, stop):
    write(
        'f() = (write("pid.tmp", string(getpid())); mv("pid.tmp", "pid"); while true end)', "f.jl"
    )
    write("def test_f(julia_parity): julia_parity.check('f.jl:f', int)", "test_f.py")
    command = [sys.executable, "-m", "pytest", "--julia=record"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        preexec_fn=heed_signals,
    ) as run:
        while not (tmp_path / "pid").exists():
            assert run.poll() is None
            time.sleep(0.1)
        worker = psutil.Process(int((tmp_path / "pid").read_text()))
        run.send_signal(signal.Signals[stop])
    worker.wait(30)
    assert not worker.is_running()
    assert not (tmp_path / "julia_recordings").exists()
