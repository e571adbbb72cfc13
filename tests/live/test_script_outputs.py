"""Whatever happens to `parity script --output`, the user's file survives and is never compared."""

import signal
import sys
from pathlib import Path

import psutil
import pytest

from commands import run
from running import processes_in, start_parity, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

PRECIOUS = "a week of results\n"
COMMAND = ("script", "a.jl", "a.py", "--output=out/t.csv")
WRITE = "out.write_text('x,1\\n')"
# It says that it has begun, and then keeps overwriting the file until it is told to stop.
SLOW = f"""
{WRITE}
Path("begun").touch()
while not Path("go").exists():
    {WRITE}
    time.sleep(0.001)
"""


def write_port(body):
    Path("a.py").write_text(
        "import os, shutil, time\nfrom pathlib import Path\n"
        f"out = Path(__file__).parent / 'out/t.csv'\n{body}\n"
    )


def is_intact(file):
    """Whether it is the user's file, with nothing of ours beside it."""
    return list(file.parent.iterdir()) == [file] and file.read_text() == PRECIOUS


@pytest.fixture
def file(tmp_path, monkeypatch):
    """The user's file, which both scripts overwrite by its absolute path."""
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "out/t.csv"
    file.parent.mkdir()
    file.write_text(PRECIOUS)
    Path("a.jl").write_text('write(joinpath(@__DIR__, "out", "t.csv"), "x,1\\n")')
    write_port(WRITE)
    assert run("parity", *COMMAND, "--record").code == 0
    yield file
    Path("go").touch()


def start_slow_run(body=SLOW, *options):
    write_port(body)
    process = start_parity(*COMMAND, *options)
    wait_until(Path("begun").exists)
    return process


def kill_all(processes):
    """Stop them first, so that none can react to another's death."""
    for action in (psutil.Process.suspend, psutil.Process.kill):
        for process in processes:
            action(process)


@pytest.mark.parametrize("shares_temporary_folder", [True, False])
def test_overlapping_runs_take_turns(file, shares_temporary_folder):
    inode = file.stat().st_ino
    first = start_slow_run()
    write_port("pass")  # what the first run's port writes must not pass for this one's
    second = start_parity(*COMMAND, **({} if shares_temporary_folder else {"TMPDIR": "."}))
    assert "waiting for another run" in second.stderr.readline()
    Path("go").touch()
    assert "HOLDS" in first.communicate()[0]
    assert "a.py did not write out/t.csv" in second.communicate()[1]
    assert is_intact(file)
    assert file.stat().st_ino == inode


def test_many_runs_at_once_all_hold(file):
    write_port(f"time.sleep(0.1); {WRITE}")
    runs = [start_parity(*COMMAND) for _ in range(4)]
    assert [process.communicate()[0][:5] for process in runs] == ["HOLDS"] * 4
    assert is_intact(file)


def test_a_run_that_waits_too_long_says_so(file):
    first = start_slow_run()
    second = start_parity(*COMMAND, PARITY_TIMEOUT="0.2")
    assert "another run still uses" in second.communicate()[1]
    Path("go").touch()
    assert "HOLDS" in first.communicate()[0]
    assert is_intact(file)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_the_file_as_it_was(file, tmp_path, name):
    process = start_slow_run()
    process.send_signal(getattr(signal, name))
    assert process.communicate()[1] == ("" if name == "SIGKILL" else "parity: interrupted\n")
    wait_until(lambda: not processes_in(tmp_path))
    assert is_intact(file)


def test_a_kill_while_julia_writes_leaves_the_file_as_it_was(file, tmp_path):
    Path("a.jl").write_text('while !isfile("go"); write("out/t.csv", "x,1"); touch("begun"); end')
    process = start_slow_run(WRITE, "--live")
    process.kill()
    process.communicate()
    wait_until(lambda: not processes_in(tmp_path))
    assert is_intact(file)


def test_killing_the_whole_tree_leaves_the_file_as_it_was(file, tmp_path):
    process = start_slow_run()
    root = psutil.Process(process.pid)
    kill_all([root, *root.children(recursive=True)])
    process.communicate()
    wait_until(lambda: not processes_in(tmp_path))
    assert is_intact(file)


def test_the_file_goes_back_if_only_the_keeper_is_killed(file, tmp_path):
    process = start_slow_run()
    kill_all([found for found in processes_in(tmp_path) if "keeper.py" in str(found.cmdline())])
    Path("go").touch()
    assert "HOLDS" in process.communicate()[0]
    assert is_intact(file)


def test_after_a_power_cut_the_next_run_puts_the_file_back(file, tmp_path):
    process = start_slow_run("Path('begun').touch(); time.sleep(60)")
    kill_all(processes_in(tmp_path))
    process.communicate()
    write_port(WRITE)
    assert run("parity", *COMMAND).code == 0
    assert is_intact(file)


def test_after_a_power_cut_a_newer_file_is_kept_too(file, tmp_path):
    process = start_slow_run()
    kill_all(processes_in(tmp_path))
    process.communicate()
    wait_until(lambda: not processes_in(tmp_path))
    file.write_text("newer results")
    done = run("parity", *COMMAND)
    assert done.code == 2
    assert f"is now {file}.parity-original" in done.err
    assert {path.read_text() for path in file.parent.iterdir()} == {PRECIOUS, "newer results"}


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_script_may_delete_the_files_folder(file, tmp_path, is_killed):
    file.chmod(0o640)
    before = file.stat()
    process = start_slow_run("shutil.rmtree('out'); os.mkdir('out')" + SLOW)
    if is_killed:
        process.kill()
    else:
        Path("go").touch()
    assert ("HOLDS" in process.communicate()[0]) != is_killed
    wait_until(lambda: not processes_in(tmp_path))
    assert is_intact(file)
    assert (file.stat().st_mode, file.stat().st_mtime) == (before.st_mode, before.st_mtime)


@pytest.mark.parametrize("body", [WRITE, f"out.unlink(); {WRITE}"])
def test_a_link_and_its_target_are_kept(file, tmp_path, body):
    file.symlink_to(file.rename(tmp_path / "target.csv"))
    write_port(body)
    assert run("parity", *COMMAND).code == 0
    assert file.is_symlink()
    assert is_intact(file)


def test_a_folder_in_the_files_place_is_named_with_the_file(file):
    write_port("out.mkdir()")
    done = run("parity", *COMMAND)
    assert done.code == 2
    assert f"{file}.parity-original" in done.err
    assert Path(f"{file}.parity-original").read_text() == PRECIOUS
