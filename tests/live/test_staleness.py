"""An edited test, or edited Julia code, is never answered from the old recording."""

import shutil

import pytest

from parity.recordings import input_changes

from commands import run

UUID = "0b1c6f52-6a1f-4d63-9d0e-3f2f4f6f7a11"
TWICE, THRICE = "g(x) = 2x\n", "g(x) = 3x\n"
CHECK = "'f.jl:f', lambda x: 2 * x, 4"


def test_an_edited_input_is_stale(porter):
    porter.write("f.jl", "f(x) = x")
    edits = {
        "10.0": "10",
        "np.ones(2)": "np.ones(2, np.float32)",
        "0.3": "0.1 + 0.2",
        "0.0": "-0.0",
        "np.exp([1.0, 2.0])": "np.nextafter(np.exp([1.0, 2.0]), 9)",
    }
    porter.checks(*(f"'f.jl:f', lambda x: x, {value}" for value in edits))
    porter.record_and_replay(passed=5)
    porter.checks(*(f"'f.jl:f', lambda x: x, {value}" for value in edits.values()))
    output = porter.run(failed=5)
    assert output.count("is stale: the input args[0]") == 5
    assert "was float, and is now int" in output


def test_last_bits_from_another_processor_replay_unless_they_matter(porter, monkeypatch):
    porter.write("f.jl", "same(x) = x\nabove(x) = x > 2.718281828459045")
    calls = (
        "'f.jl:same', lambda x: x, np.array([E, 1]), digits=17",
        "'f.jl:above', lambda x: x > 2.718281828459045, E",
    )
    porter.checks(*calls, prelude="E = np.e")
    porter.record_and_replay(passed=2)
    porter.checks(*calls, prelude="E = np.nextafter(np.e, 9)")
    porter.run(failed=2)
    monkeypatch.setattr(input_changes, "arithmetic", lambda: "another processor's")
    output = porter.run(passed=1, failed=1)
    assert "and that moves Python's result" in output
    assert "test_0: last bits, as on another processor" in output


def test_a_large_table_is_not_stored_and_its_drift_blames_no_side(porter, monkeypatch):
    porter.write("f.jl", "total(x) = sum(x)\nties(x) = count(==(x[1]), x)")
    calls = ("'f.jl:total', np.sum, X", "'f.jl:ties', lambda x: int((x == x[0]).sum()), X")
    table = "X = np.exp(np.linspace(1, 2, 200_000)); X[1] = X[0]"
    porter.checks(*calls, calls[0], prelude=table)
    porter.record_and_replay(passed=3)
    assert max(each.stat().st_size for each in porter.path.rglob("*.json")) < 25_000
    drifted = table + "; X[::2] = np.nextafter(X[::2], 9)"
    porter.checks(*calls, "'f.jl:total', np.max, X", prelude=drifted)
    assert porter.run(failed=3).count("is stale: the input args[0] has changed\n") == 3
    monkeypatch.setattr(input_changes, "arithmetic", lambda: "another processor's")
    output = porter.run(passed=1, failed=2)
    assert "test_0: last bits, as on another processor" in output
    assert output.count("so no verdict on a check that fails") == 2
    porter.checks(calls[0], prelude=table + "; X[77] += 1e-9")
    assert "is stale: the input args[0] has changed" in porter.run(failed=1)


def package(porter, folder, body=TWICE):
    porter.write(f"{folder}/Project.toml", f'name = "Mine"\nuuid = "{UUID}"\nversion = "0.2.0"')
    porter.write(f"{folder}/src/Mine.jl", 'module Mine\ninclude("../lib/g.jl")\nend')
    porter.write(f"{folder}/lib/g.jl", body)


def develop(porter, folder):
    porter.write("env/Project.toml", f'[deps]\nMine = "{UUID}"')
    porter.write(
        "env/Manifest.toml",
        f'manifest_format = "2.0"\n[[deps.Mine]]\npath = "../{folder}"\nuuid = "{UUID}"',
    )


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ('Main.include("Mine/lib/g.jl")\nf(x) = Main.g(x)', []),
        ('const f = evalfile(joinpath(@__DIR__, "Mine/lib/g.jl"))', []),
        ('f(x) = invokelatest(include("Mine/lib/g.jl"), x)', []),
        ("push!(LOAD_PATH, @__DIR__)\nusing Mine\nf(x) = Mine.g(x)", []),
        ("using Mine\nf(x) = Mine.g(x)", ["--julia-project=Mine"]),
        ("using Mine\nf(x) = Mine.g(x)", ["--julia-project=env"]),
    ],
    ids=["Main.include", "evalfile", "in a call", "LOAD_PATH", "own package", "developed"],
)
def test_an_edit_to_code_reached_in_any_way_is_stale(porter, source, options):
    package(porter, "Mine")
    develop(porter, "Mine")
    porter.write("f.jl", source)
    porter.write("later.jl", source)  # by then, Julia has the code loaded
    porter.checks(CHECK, CHECK.replace("f.jl", "later.jl"))
    porter.record_and_replay(*options, passed=2)
    assert all(str(porter.path) not in each.read_text() for each in porter.path.rglob("*.json"))
    porter.write("Mine/lib/g.jl", THRICE)
    assert porter.run(failed=2).count("is stale: Mine/lib/g.jl has changed") == 2


def test_a_large_package_is_watched_through_one_digest(porter):
    package(porter, "Mine")
    develop(porter, "Mine")
    includes = "".join(f'include("part{number}.jl")\n' for number in range(50))
    porter.write("Mine/src/Mine.jl", f"module Mine\n{includes}end")
    for number in range(50):
        porter.write(f"Mine/src/part{number}.jl", TWICE if number == 7 else "")
    porter.write("f.jl", "using Mine\nf(x) = Mine.g(x)")
    porter.checks(CHECK)
    porter.record_and_replay("--julia-project=env", passed=1)
    (recording,) = porter.path.rglob("test_0.json")
    assert "part7.jl" not in recording.read_text()
    porter.write("Mine/src/part7.jl", THRICE)
    assert "a Julia file of the package Mine has changed" in porter.run(failed=1)
    assert "Julia 12" in porter.run("--julia=update", "--julia-project=env", failed=1)


def test_each_check_watches_the_data_as_it_was_for_that_check(porter):
    porter.write("f.jl", 'f(x) = x * parse(Int, read(joinpath(@__DIR__, "factor.txt"), String))')
    porter.write("factor.txt", "2")
    edit = "open('factor.txt', 'w').write('3')"
    porter.checks(CHECK, CHECK, f"'f.jl:f', lambda x: 3 * x, {edit} and 4")
    porter.run("--julia=record", passed=3)
    assert porter.run(passed=1, failed=2).count("is stale: factor.txt has changed") == 2


def test_a_new_file_in_a_folder_that_is_loaded_whole_is_stale(porter):
    porter.write("parts/a.jl", "f(x) = 2x")
    porter.write("f.jl", 'foreach(include, readdir(joinpath(@__DIR__, "parts"); join=true))')
    porter.checks(CHECK)
    porter.record_and_replay(passed=1)
    porter.write("parts/b.jl", "f(x::Int) = 3x")
    assert "parts/b.jl is new" in porter.run(failed=1)


def test_a_package_edited_during_a_run_is_loaded_again(porter):
    package(porter, "Mine")
    porter.write("f.jl", "using Mine\nf(x) = Mine.g(x)")
    edit = f"open('Mine/lib/g.jl', 'w').write({THRICE!r})"
    porter.checks(CHECK, f"'f.jl:f', lambda x: 3 * x, {edit} and 4")
    porter.run("--julia=live", "--julia-project=Mine", passed=2)


def test_a_package_taken_from_another_folder_is_stale(porter):
    package(porter, "Mine")
    package(porter, "Fork", THRICE)
    develop(porter, "Mine")
    porter.write("f.jl", "using Mine\nf(x) = Mine.g(x)")
    porter.write("pytest.ini", "[pytest]\njulia_project = env")
    porter.checks(CHECK)
    porter.record_and_replay(passed=1)
    assert "Mine now comes from Fork" in porter.run("--julia-project=Fork", failed=1)
    develop(porter, "Fork")
    assert "Mine now comes from Fork" in porter.run(failed=1)


@pytest.mark.parametrize(("link", "inside"), [("f.jl", "/f.jl"), ("g.jl", "/g.jl"), ("lib", "")])
def test_a_retargeted_symlink_is_stale(porter, link, inside):
    for folder, body in (("v1", TWICE), ("v2", THRICE)):
        porter.write(f"{folder}/f.jl", 'include("g.jl")\nconst f = g')
        porter.write(f"{folder}/g.jl", body)
    (porter.path / link).symlink_to(f"v1{inside}")
    if link != "f.jl":
        porter.write("f.jl", f'include("{link if inside else "lib/f.jl"}")\nconst f = g')
    porter.checks(CHECK)
    porter.record_and_replay(passed=1)
    (porter.path / link).unlink()
    (porter.path / link).symlink_to(f"v2{inside}")
    assert "is stale" in porter.run(failed=1)


@pytest.mark.parametrize("reference", ["f.jl:f", "../outside/g.jl:g"])
def test_code_outside_the_repository_is_watched_where_it_exists(porter, reference):
    porter.write("outside/g.jl", TWICE)
    porter.write("repo/.git/HEAD", "")
    porter.write("repo/f.jl", 'include("../outside/g.jl")\nconst f = g')
    porter.checks(CHECK.replace("f.jl:f", reference))
    shutil.move(porter.path / "test_port.py", porter.path / "repo")
    porter.record_and_replay(passed=1)
    porter.write("outside/g.jl", THRICE)
    porter.run(failed=1)
    shutil.rmtree(porter.path / "outside")
    assert "edits to ../outside/g.jl: outside the repository" in porter.run(passed=1)


@pytest.mark.parametrize(
    ("first_line", "options"),
    [
        ('Base.set_active_project(joinpath(@__DIR__, "Mine"))', []),
        ("", ["--julia-project", "Mine"]),
    ],
)
def test_an_edit_to_a_scripts_own_project_is_stale(porter, first_line, options):
    package(porter, "Mine")
    porter.write("a.jl", f"{first_line}\nusing Mine\nprintln(Mine.g(4))")
    porter.write("a.py", "print(8)")
    assert run("parity", "script", "a.jl", "a.py", "--record", *options).code == 0
    assert run("parity", "script", "a.jl", "a.py").code == 0
    porter.write("Mine/lib/g.jl", THRICE)
    assert "Mine/lib/g.jl has changed" in run("parity", "script", "a.jl", "a.py").out


@pytest.mark.parametrize(
    "leftover",
    [
        "Base.abs2(x::Int8) = Int8(0)",
        "setprecision(BigFloat, 20)",
        'ENV["K"] = "1"',
        'include_string(@__MODULE__, "setprec" * "ision(BigFloat, 20)")',
        "Base.MPFR.DEFAULT_PRECISION[] = 20",
    ],
)
def test_what_one_file_leaves_behind_never_reaches_another(porter, leftover):
    porter.write("first.jl", f"{leftover}\nf() = 1")
    porter.write("second.jl", 'f() = abs2(Int8(3)) + precision(BigFloat) + haskey(ENV, "K")')
    porter.checks("'first.jl:f', lambda: 1", "'second.jl:f', lambda: 9 + 256")
    porter.record_and_replay(passed=2)
