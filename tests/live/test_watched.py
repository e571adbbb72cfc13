"""A recording watches the data and the packages that Julia used, and no others."""

import json
import os
import shutil
import subprocess

import pytest

from commands import python, run
from julia_packages import develop, uuid_of, write_package, write_project

DOUBLES = "'f.jl:f', lambda x: 2 * x, 4.0"
USES_MINE = "using Mine\nf(x) = Mine.g(x)"


@pytest.mark.parametrize(
    "source",
    [
        'f(x) = x * parse(Float64, read("factor.txt", String))',
        'const K = parse(Float64, readline(joinpath(@__DIR__, "factor.txt")))\nf(x) = K * x',
        'f(x) = x * open(io -> parse(Float64, readline(io)), "factor.txt", "r")',
        "f(x) = x * parse(Int, readchomp(`cat factor.txt`))",
        'f(x) = x * parse(Int, readchomp(pipeline("factor.txt", `cat`)))',
        'f(x) = x * parse(Int, readline(cp("factor.txt", tempname())))',
        'using Mmap\nf(x) = x * (Mmap.mmap("factor.txt")[1] - 0x30)',
        'const K = include_string(@__MODULE__, read("factor.txt", String))\nf(x) = K * x',
    ],
)
def test_a_data_file_is_watched_without_depends(porter, source):
    porter.write("factor.txt", "2")
    porter.write("f.jl", source)
    porter.checks(DOUBLES, DOUBLES)
    porter.record_and_replay(passed=2)
    porter.write("factor.txt", "3")
    assert porter.run(failed=2).count("is stale: factor.txt has changed") == 2
    assert "Julia 12.0, Python 8.0" in porter.run("--julia=update", failed=2)


def test_a_data_file_makes_stale_only_the_checks_that_read_it(porter):
    porter.write("factor.txt", "2")
    porter.write("f.jl", 'f(x) = x * parse(Int, readline("factor.txt"))\nsame(x) = x')
    porter.checks(DOUBLES, "'f.jl:same', lambda x: x, 4.0")
    porter.record_and_replay(passed=2)
    porter.write("factor.txt", "3")
    porter.run(passed=1, failed=1)


def test_a_file_that_julia_looked_for_in_vain_is_watched(porter):
    porter.write("f.jl", 'f(x) = x * (isfile("local.txt") ? parse(Int, readline("local.txt")) : 2)')
    porter.checks(DOUBLES)
    porter.record_and_replay(passed=1)
    porter.write("local.txt", "3")
    assert "local.txt is new" in porter.run(failed=1)


@pytest.mark.parametrize(
    ("factor", "edited", "words"),
    [
        ('filesize("data/a.csv") + 1', "data/a.csv", "data/a.csv has changed"),
        ('ispath("data/b.txt") ? 3 : 2', "data/b.txt", "data/b.txt is new"),
        ('length(readdir("data")) + length(read("data/a.csv"))', "data/b.txt", "data/b.txt is new"),
    ],
)
def test_a_file_that_julia_only_asks_about_is_watched(porter, factor, edited, words):
    porter.write("data/a.csv", "1")
    porter.write("f.jl", f"f(x) = x * ({factor})")
    porter.checks(DOUBLES)
    porter.record_and_replay(passed=1)
    porter.write("unrelated.txt", "")
    porter.run(passed=1)
    porter.write(edited, "11")
    assert words in porter.run(failed=1)


def test_a_variable_is_watched_though_julias_own_code_read_it_first(porter, monkeypatch):
    monkeypatch.delenv("LINES", raising=False)
    porter.write("f.jl", 'f(x) = (displaysize(stdout); x * parse(Int, get(ENV, "LINES", "2")))')
    porter.checks(DOUBLES)
    porter.record_and_replay(passed=1)
    monkeypatch.setenv("LINES", "7")
    assert "the environment variable LINES has changed" in porter.run(failed=1)


def test_a_listed_folder_that_is_gone_is_stale(porter):
    porter.write("runs/a.txt", "")
    porter.write("runs/b.txt", "")
    porter.write("f.jl", 'f(x) = x * length(readdir("runs"))')
    porter.checks(DOUBLES)
    porter.record_and_replay(passed=1)
    shutil.rmtree(porter.path / "runs")
    assert "runs/a.txt is gone" in porter.run(failed=1)


def test_files_that_julia_writes_itself_are_not_watched(porter):
    source = """
        function f(x)
            scratch = tempname()
            write(scratch, "2")
            write("out.txt", read(scratch))
            open(log -> println(log, time()), "log.txt", "a")
            return x * parse(Int, readline("out.txt"))
        end
    """
    porter.write("f.jl", source)
    porter.checks(DOUBLES, DOUBLES)
    porter.run("--julia=record", passed=2)
    for name in ("out.txt", "log.txt"):
        (porter.path / name).unlink()
    porter.run(passed=2)


def test_a_cache_that_julia_wrote_may_be_gone_but_not_edited(porter):
    source = """
        function f(x)
            isfile("cache.txt") || write("cache.txt", "2")
            return x * parse(Int, readline("cache.txt"))
        end
    """
    porter.write("f.jl", source)
    porter.checks(DOUBLES)
    porter.record_and_replay(passed=1)
    porter.write("cache.txt", "3")
    assert "cache.txt is not as Julia wrote it" in porter.run(failed=1)
    (porter.path / "cache.txt").unlink()
    porter.run(passed=1)


@pytest.mark.parametrize(
    "source",
    [
        'f(x) = x * parse(Int, get(ENV, "FACTOR", "2"))',
        'const K = haskey(ENV, "FACT" * "OR") ? 3 : 2\nf(x) = K * x',
    ],
)
def test_an_environment_variable_that_the_users_code_reads_is_watched(porter, monkeypatch, source):
    porter.write("f.jl", f"displaysize(stdout)\n{source}")
    porter.checks(DOUBLES, DOUBLES)
    porter.run("--julia=record", passed=2)
    monkeypatch.setenv("LINES", "7")  # only Julia's own code reads this one
    porter.run(passed=2)
    monkeypatch.setenv("FACTOR", "3")
    assert "the environment variable FACTOR has changed" in porter.run(failed=2)


def test_a_file_that_is_passed_by_its_absolute_path_replays_in_a_clone(porter):
    porter.write("factor.txt", "2")
    porter.write("f.jl", "f(file) = parse(Int, readline(file))")
    porter.checks("'f.jl:f', lambda file: 2, __file__.replace('test_port.py', 'factor.txt')")
    porter.record_and_replay(passed=1)
    assert "test_0: the same values\n" in porter.run("--julia=record", passed=1)
    clone = shutil.copytree(porter.path, porter.path / "clone")
    porter.run(clone, passed=1)
    porter.write("clone/factor.txt", "3")
    assert "factor.txt has changed" in porter.run(clone, failed=1)


def test_a_scripts_data_is_watched_without_depends(porter, monkeypatch):
    porter.write("factor.txt", "2")
    porter.write("a.jl", 'using Printf\nprintln(4 * parse(Int, readline("factor.txt")))')
    porter.write("a.py", "print(8)")
    assert run("parity", "script", "a.jl", "a.py", "--record").code == 0
    porter.write("other/factor.txt", "3")
    monkeypatch.chdir("other")
    assert "factor.txt is another file" in run("parity", "script", "../a.jl", "../a.py").out
    monkeypatch.chdir("..")
    porter.write("factor.txt", "3")
    assert "factor.txt has changed" in run("parity", "script", "a.jl", "a.py").out


def test_an_edit_to_a_package_leaves_alone_the_checks_that_never_used_it(porter):
    develop(porter, Mine="g(x) = 2x", Other="g(x) = 2x")
    porter.write("f.jl", USES_MINE)
    porter.write("other.jl", USES_MINE.replace("Mine", "Other"))
    porter.write("none.jl", "f(x) = 2x")
    porter.checks(*(DOUBLES.replace("f.jl", f"{name}.jl") for name in ("f", "other", "none")))
    porter.record_and_replay(passed=3)
    recordings = sorted(porter.path.rglob("*.json"))
    named = [json.loads(file.read_text())["julia"]["packages"] for file in recordings]
    assert named == [{"Mine": "0.2.0"}, {"Other": "0.2.0"}, {}]
    write_package(porter, "Mine", "g(x) = 3x")
    assert "test_0.json is stale: Mine/src/Mine.jl has changed" in porter.run(passed=2, failed=1)


@pytest.fixture
def install(porter, program, monkeypatch):
    """Lay a package in a depot as Pkg does, and return its lines of a Manifest."""
    monkeypatch.setenv("JULIA_DEPOT_PATH", str(porter.path / "depot"), prepend=os.pathsep)

    def install(name, version, body):
        tree = version.replace(".", "").ljust(40, "0")
        code = f'print(Base.version_slug(Base.UUID("{uuid_of(name)}"), Base.SHA1("{tree}")))'
        slug = subprocess.run([program, "-e", code], capture_output=True, text=True, check=True)
        write_package(porter, name, body, folder=f"depot/packages/{name}/{slug.stdout}")
        return f'version = "{version}"\ngit-tree-sha1 = "{tree}"'

    return install


def test_another_version_of_a_loaded_package_is_stale(porter, install, monkeypatch):
    mine, other = install("Mine", "1.0.0", "g(x) = 2x"), install("Other", "1.0.0", "")
    write_project(porter, {"Mine": mine, "Other": other})
    porter.write("f.jl", USES_MINE)
    porter.checks(DOUBLES)
    porter.record_and_replay(passed=1)
    write_project(porter, {"Mine": mine, "Other": install("Other", "2.0.0", "")})
    porter.run(passed=1)
    write_project(porter, {"Mine": install("Mine", "1.1.0", "g(x) = 3x")})
    assert "it loaded Mine 1.0.0" in porter.run(failed=1)
    (porter.path / "env/Manifest.toml").unlink()
    porter.run(passed=1)


def test_the_project_that_the_environment_names_is_watched(
    porter, install, monkeypatch, tmp_path_factory
):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    monkeypatch.setenv("PYTHON_JULIACALL_PROJECT", str(elsewhere))

    def install_elsewhere(version, body):
        write_project(porter, {"Mine": install("Mine", version, body)})
        (porter.path / "pytest.ini").unlink()
        shutil.copytree(porter.path / "env", elsewhere, dirs_exist_ok=True)

    install_elsewhere("1.0.0", "g(x) = 2x")
    porter.write("f.jl", USES_MINE)
    porter.checks(DOUBLES)
    porter.record_and_replay(passed=1)
    install_elsewhere("1.1.0", "g(x) = 3x")
    assert "it loaded Mine 1.0.0" in porter.run(failed=1)


@pytest.fixture
def julia_version(bridge):
    return bridge.call("Base", "() -> Int.((VERSION.major, VERSION.minor, VERSION.patch))").value


def test_the_manifest_for_this_julia_is_the_one_that_is_watched(porter, julia_version):
    if julia_version < (1, 10, 8):
        pytest.skip("this Julia has no Manifests by version")
    own = "Manifest-v{}.{}.toml".format(*julia_version)
    for folder in ("Old", "Mine", "Fork"):
        write_package(porter, "Mine", "g(x) = 2x", folder=folder)
    write_project(porter, {"Mine": 'path = "../Old"'}, manifest="Manifest-v1.0.toml")
    write_project(porter, {"Mine": 'path = "../Mine"'}, manifest=own)
    porter.write("f.jl", USES_MINE)
    porter.checks(DOUBLES)
    porter.record_and_replay(passed=1)
    write_project(porter, {"Mine": 'path = "../Fork"'}, manifest=own)
    assert "Mine now comes from Fork" in porter.run(failed=1)


def test_a_package_may_begin_outside_src(porter, julia_version):
    if julia_version < (1, 12):
        pytest.skip("this Julia has no entryfile")
    write_package(porter, "Mine", "g(x) = 2x", entry_file="lib/main.jl")
    porter.write("f.jl", USES_MINE)
    porter.checks(DOUBLES)
    porter.record_and_replay("--julia-project=Mine", passed=1)
    write_package(porter, "Mine", "g(x) = 3x", entry_file="lib/main.jl")
    assert "Mine/lib/main.jl has changed" in porter.run(failed=1)


@pytest.mark.parametrize(
    "elsewhere", [{"OPENBLAS_NUM_THREADS": "2"}, {"OPENBLAS_CORETYPE": "Nehalem"}], ids=str
)
def test_inputs_that_blas_made_replay_on_another_processor(porter, elsewhere):
    prelude = """
        random = np.random.default_rng(0)
        x, A = random.normal(size=50_000), random.normal(size=(20, 20))
        squares = lambda x: np.sum(x**2)
    """
    inputs = ("x / np.linalg.norm(x)", "np.linalg.inv(A)", "np.linalg.qr(A)[0]")
    porter.checks(*(f"'Base:x -> sum(abs2, x)', squares, {x}" for x in inputs), prelude=prelude)
    here = {"OPENBLAS_NUM_THREADS": "1"}
    assert python("-m", "pytest", "--julia=record", **here).code == 0
    replay = python("-m", "pytest", **here | elsewhere)
    assert "3 passed" in replay.out, replay.out
