"""Have juliapkg install what the named juliapkg.json files ask for, and no more. Run as a script.

Its environment lies apart from the one that the user's own `import juliacall` gets, and sees none
of that one's requirements, so neither constrains the other. juliapkg has no settings for most of
this, so the script replaces parts of it, which is why it runs in a process of its own.
"""

import contextlib
import hashlib
import json
import os
import platform
import shutil
import ssl
import subprocess
import sys
import tomllib
import urllib.error
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import filelock
import tomlkit
from juliapkg import deps, state
from juliapkg.find_julia import find_julia, julia_version

_PROGRAM = Path("bin", "julia.exe" if sys.platform == "win32" else "julia")
# It prints the address of Julia's package server if that can't be reached.
_ASK_PACKAGE_SERVER = """
import Downloads, Pkg
server = Pkg.pkg_server()
if server !== nothing
    reply = Downloads.request("$server/registries"; output=devnull, throw=false, timeout=30)
    reply isa Downloads.Response && reply.status == 200 || print(server)
end
"""


class _UnavailableError(Exception):
    """Julia or the network is missing. Any other failure is a fault, as in the requirements."""


def main(report: str, *files: str) -> None:
    """Install the requirements in `files`, and write the outcome to `report` as JSON."""
    outcome: dict[str, object]
    try:
        _install(files)
        outcome = {"executable": deps.executable(), "project": deps.project()}
    except _UnavailableError as error:
        outcome = {"cause": str(error), "is_unavailable": True}
    except subprocess.CalledProcessError as error:
        # Julia has printed the cause, unless it is the network.
        outcome = {}
        if server := _unreachable_package_server(julia=error.cmd[0]):
            outcome = {"cause": f"Julia can't reach {server}", "is_unavailable": True}
    except Exception as error:  # juliapkg has no classes of its own
        outcome = {"cause": str(error) or repr(error)}
    Path(report).write_text(json.dumps(outcome), "utf-8")


def _unreachable_package_server(julia: str) -> str:
    """Return the package server's address if Julia gets no answer from it, or else ""."""
    if state.STATE["offline"]:
        return ""
    command = [julia, "--startup-file=no", "-e", _ASK_PACKAGE_SERVER]
    return subprocess.run(command, capture_output=True, encoding="utf-8").stdout


def _install(files: Sequence[str]) -> None:
    """Point juliapkg at a project that serves only these files, and bring that up to date."""
    name = hashlib.sha256(repr(files).encode()).hexdigest()[:12]
    project = Path(f"{state.STATE['project']}_parity_{name}")
    os.environ["PYTHON_JULIAPKG_PROJECT"] = str(project)
    state.reset_state()
    # juliapkg takes a project that we name for a shared one, and would only ever add to it.
    state.STATE["project_is_shared"] = False
    deps.deps_files = lambda: list(files)
    deps.find_julia = _find_or_download_julia
    with _locked(project):
        _resolve(project, files)


def _resolve(project: Path, files: Sequence[str]) -> None:
    """Make the project hold what the files list, or raise and leave it as it was."""
    # juliapkg's own test goes by dates, and so misses a file that was restored from a backup.
    stamp = project / "requirements.sha256"
    digests = "".join(f"{hashlib.sha256(Path(file).read_bytes()).hexdigest()}\n" for file in files)
    if stamp.is_file() and stamp.read_text() == digests and deps.resolve(dry_run=True):
        return
    with _restored_on_failure([project / "Project.toml", project / "Manifest.toml", stamp]):
        stamp.unlink(missing_ok=True)  # if we are killed, the next run starts again
        deps.resolve(force=True)
        if state.STATE["offline"]:
            _offer_listed_packages(project)
        stamp.write_text(digests)


def _offer_listed_packages(project: Path) -> None:
    """Make the listed packages that are installed loadable, and no others."""
    # Offline, juliapkg leaves the project as the last install wrote it.
    file, manifest = project / "Project.toml", project / "Manifest.toml"
    if not (file.is_file() and manifest.is_file()):
        return
    installed = tomllib.loads(manifest.read_text()).get("deps", {})
    listed = [package for package in deps.load_meta()["pkgs"] if package["name"] in installed]
    content = tomllib.loads(file.read_text())
    content["deps"] = {package["name"]: package["uuid"] for package in listed}
    content["compat"] = {
        package["name"]: package["version"] for package in listed if "version" in package
    }
    file.write_text(tomlkit.dumps(content))


def _find_or_download_julia(compat: Any, prefix: str, **_: Any) -> tuple[str, Any]:
    """Return a Julia that suits `compat`, and its version. Download one only if there is none."""
    # juliapkg itself would get the newest that suits, and get it again for every project.
    folder = _downloads_folder()
    try:
        return _find_julia(compat, prefix, install=False)
    except Exception as error:  # it raises no narrower class when it finds none
        if state.STATE["override_executable"]:
            raise
        if earlier := _newest_download(folder, compat):
            return _find_julia(compat, earlier, install=False)
        if state.STATE["offline"]:
            cause = f"juliapkg is offline, and it {error}{_openssl_remark()}"
            raise _UnavailableError(cause) from None
    try:
        return _download_julia(compat, folder)
    except (urllib.error.URLError, ConnectionError, subprocess.CalledProcessError) as error:
        raise _UnavailableError(f"Julia could not be downloaded: {error}") from None


def _openssl_remark() -> str:
    """Return why juliapkg rules out the newest Julias, if it does."""
    _, packages = deps.find_requirements()
    shares_openssl = any(package.name == "OpenSSL_jll" for package in packages)
    if shares_openssl and ssl.OPENSSL_VERSION_INFO < (3, 5):
        return " (Julia 1.12 and later need a Python with OpenSSL 3.5)"
    return ""


def _download_julia(compat: Any, folder: Path) -> tuple[str, Any]:
    """Download a Julia into `folder`, or have juliaup add one. Return it and its version."""
    with _locked(folder):
        if earlier := _newest_download(folder, compat):  # another run got it while we waited
            return _find_julia(compat, earlier, install=False)
        # It is unpacked under another name, so that an interrupted install is never used.
        unpacked = folder / "unpacking"
        shutil.rmtree(unpacked, ignore_errors=True)
        executable, version = _find_julia(compat, unpacked, install=True)
        if not Path(executable).is_relative_to(unpacked):  # juliaup keeps its own
            return executable, version
        final = folder / f"julia-{version}"
        shutil.rmtree(final, ignore_errors=True)  # if it ran, it would have been chosen above
        return str(unpacked.rename(final) / _PROGRAM), version


def _find_julia(compat: Any, prefix: Path | str | None, *, install: bool) -> tuple[str, Any]:
    """Ask juliapkg, which tries the named executable, `prefix`, juliaup and PATH in that order."""
    executable, version = find_julia(compat=compat, prefix=prefix, install=install)
    return executable, version


def _downloads_folder() -> Path:
    """Return the folder for downloaded Julias, which all of the user's Pythons share."""
    first_depot = os.environ.get("JULIA_DEPOT_PATH", "").partition(os.pathsep)[0]
    depot = Path(first_depot or "~/.julia").expanduser().absolute()
    return depot / "julia-parity" / platform.machine().lower()


def _newest_download(folder: Path, compat: Any) -> Path | None:
    """Return the folder of the newest downloaded Julia that runs and suits `compat`."""
    suitable = {}
    for prefix in folder.glob("julia-*"):
        version = julia_version(str(prefix / _PROGRAM))
        if version is not None and (compat is None or version in compat):
            suitable[version] = prefix
    return suitable[max(suitable)] if suitable else None


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Wait until no other run is installing in `folder`, and keep others out meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / "parity.lock")
    try:
        held = lock.acquire(timeout=3)
    except filelock.Timeout:
        print(f"Waiting for another run, which is installing in {folder}")
        held = lock.acquire()
    with held:
        yield


@contextlib.contextmanager
def _restored_on_failure(files: Sequence[Path]) -> Iterator[None]:
    """Put the files back if the block fails, so that undoing a bad edit needs no network."""
    contents = {file: file.read_bytes() for file in files if file.is_file()}
    try:
        yield
    except BaseException:
        for file in files:
            if file in contents:
                file.write_bytes(contents[file])
            else:
                file.unlink(missing_ok=True)
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])
