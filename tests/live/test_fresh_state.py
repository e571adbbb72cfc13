"""Each check starts from the state of a fresh Julia that has just loaded its reference."""

import random

import pytest

from julia_packages import develop

SCALED = "const SCALE = Ref(1.0)\nsetscale!(s) = SCALE[] = s\ng(x) = SCALE[] * x"
# How a package may hold a setting: its definitions of `setscale!` and `g`.
HOLDERS = {
    "Ref": SCALED,
    "variable": "scale = 1.0\nsetscale!(s) = (global scale = s)\ng(x) = scale * x",
    "Dict": "const S = Dict{Int,Any}()\nsetscale!(s) = S[1] = s\ng(x) = get(S, 1, 1.0) * x",
    "Vector": "const S = [1.0]\nsetscale!(s) = append!(S, fill(s, 99))\ng(x) = last(S) * x",
    "let": "let s = Ref(1.0)\nglobal setscale!(t) = s[] = t\nglobal g(x) = s[] * x\nend",
    "submodule": f"module Inner\n{SCALED}\nend\nusing .Inner: setscale!, g",
    "method": "scale() = 1.0\nsetscale!(s) = @eval(scale() = $s)\ng(x) = scale() * x",
    "new global": (
        "setscale!(s) = @eval(scale = $s)\ng(x) = isdefined(Mine, :scale) ? Mine.scale * x : x"
    ),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_setting_in_a_package_never_reaches_another_file(porter, holder):
    develop(porter, Mine=HOLDERS[holder])
    porter.write("first.jl", "using Mine\nMine.setscale!(2.0)\nf(x) = Mine.g(x)")
    porter.write("second.jl", "using Mine\nf(x) = Mine.g(x)")
    porter.checks(
        "'first.jl:f', lambda x: 2 * x, 1.5",
        "'second.jl:f', lambda x: 2 * x, 1.5",
        "'second.jl:f', lambda x: x, 1.5",
        "'first.jl:f', lambda x: 2 * x, 2.5",
    )
    output = porter.record_and_replay(passed=3, failed=1)
    assert "Julia 1.5, Python 3.0" in output


@pytest.mark.parametrize(
    "counter",
    [
        "const SEEN = Int[]\nf() = length(push!(SEEN, 1))",
        "count = 0\nf() = global count += 1",
        "let count = 0\nglobal f() = count += 1\nend",
        "const f = let count = 0\n() -> count += 1\nend",
        "f() = global count = @isdefined(count) ? count + 1 : 1",
        "f() = task_local_storage(:n, get(task_local_storage(), :n, 0) + 1)",
        'f() = (ENV["SEEN"] = get(ENV, "SEEN", "") * "x") |> length',
        "const IO = open(@__FILE__)\nf() = (read(IO, UInt8); position(IO))",
        "const C = Channel(c -> foreach(n -> put!(c, n), 1:9))\nf() = take!(C)",
        "const P = Ptr{Int}(Libc.calloc(1, 8))\nf() = unsafe_wrap(Array, P, 1)[1] += 1",
    ],
)
def test_a_call_never_sees_what_an_earlier_one_left(porter, counter):
    porter.write("f.jl", counter)
    porter.checks(*["'f.jl:f', lambda: 1"] * 3)
    porter.run("--julia=live", passed=3)


def test_a_seed_at_the_top_of_a_file_holds_for_each_check(porter):
    porter.write("seeded.jl", "using Random\nRandom.seed!(7)\nf() = rand() == rand(Xoshiro(7))")
    porter.write("plain.jl", "using Random\nf() = rand() == rand(Xoshiro(7))")
    seeded, plain = "'seeded.jl:f', lambda: True", "'plain.jl:f', lambda: False"
    porter.checks(seeded, seeded, plain, seeded)
    porter.record_and_replay(passed=4)


@pytest.mark.parametrize(
    ("change", "probe", "fresh"),
    [
        ("setprecision(BigFloat, 20)", "precision(BigFloat)", 256),
        ("setrounding(BigFloat, RoundUp)", "rounding(BigFloat) == RoundNearest", True),
        ("set_zero_subnormals(true)", "get_zero_subnormals()", False),
        ("BLAS.set_num_threads(3)", "BLAS.get_num_threads() == 3", False),
        ('cd("..")', 'isfile("f.jl")', True),
        ("@eval Base.abs(::Symbol) = 1", "applicable(abs, :a)", False),
    ],
)
def test_a_setting_of_julia_never_reaches_another_function(porter, change, probe, fresh):
    porter.write("f.jl", f"using LinearAlgebra\nchange() = ({change}; 1)\nprobe() = {probe}")
    porter.checks("'f.jl:change', lambda: 1", f"'f.jl:probe', lambda: {fresh}")
    porter.run("--julia=live", passed=2)


def test_a_package_that_only_another_file_loads_has_no_say(porter):
    develop(porter, Pirate="Base.abs(::Symbol) = 1")
    porter.write("with.jl", "using Pirate\nf() = applicable(abs, :a)")
    porter.write("without.jl", "f() = applicable(abs, :a)")
    calls = "'with.jl:f', lambda: True", "'without.jl:f', lambda: False"
    porter.checks(*calls, *calls)
    porter.record_and_replay(passed=4)


def test_words_and_constants_neither_restart_julia_nor_reload_the_file(porter):
    source = """
        # Main function; see ENV, eval and set_scale
        const WEIGHTS = [1.0, 2.0]
        open(log -> println(log, getpid()), "loads.txt", "a")
        f(x) = sum(WEIGHTS) * x
    """
    for name in ("a.jl", "b.jl"):
        porter.write(name, source)
    porter.checks(*(f"'{name}.jl:f', lambda x: 3 * x, 1.5" for name in "abab"))
    porter.run("--julia=live", passed=4)
    first, second = (porter.path / "loads.txt").read_text().split()
    assert first == second


def test_every_order_of_checks_gives_the_same_recordings(porter):
    develop(porter, Mine=SCALED)
    porter.write("doubled.jl", "using Mine\nMine.setscale!(2.0)\nf() = Mine.g(1)")
    porter.write("growing.jl", "using Mine\nf() = Mine.setscale!(Mine.g(3))")
    porter.write("narrow.jl", "setprecision(BigFloat, 20)\nf() = Float64(big(1) / 3)")
    porter.write("wide.jl", "f() = Float64(big(1) / 3)")
    ports = {"doubled": 2, "growing": 3, "narrow": 699051 / 2**21, "wide": 1 / 3}
    tests = [
        f"def test_{name}_{number}(julia_parity):\n"
        f"    julia_parity.check('{name}.jl:f', lambda: {value})\n"
        for name, value in ports.items()
        for number in range(2)
    ]
    recorded = []
    for seed in range(3):
        random.Random(seed).shuffle(tests)
        porter.write("test_port.py", "".join(tests))
        porter.run("--julia=record", passed=8)
        recorded.append({file: file.read_bytes() for file in porter.path.rglob("*.json")})
    assert recorded[0] == recorded[1] == recorded[2]
