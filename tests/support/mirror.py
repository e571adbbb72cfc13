"""A stand-in for Julia's download site on loopback, so that juliapkg can run its online steps."""

import gzip
import hashlib
import io
import json
import os
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from juliapkg import install_julia

# It answers juliapkg's two questions, for its version and for its library, and installs nothing.
STUB = """#!/bin/sh
if [ "$1" = --version ]; then echo "julia version {version}"; else printf 'libjulia\\0bin'; fi
"""
# juliapkg leaves offline mode only once it is pointed at the mirror.
SITECUSTOMIZE = """
import sys
from juliapkg import install_julia

assert install_julia._julia_versions_url
install_julia._julia_versions_url = {url!r}
sys._xoptions["juliapkg-offline"] = "no"
"""


class Mirror(ThreadingHTTPServer):
    """Serves a stub for each of `versions`. A download lasts until `may_finish` is set."""

    def __init__(self, versions=("1.11.9", "1.12.5")):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.versions, self.downloads = list(versions), []
        self.may_finish = threading.Event()
        self.may_finish.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.may_finish.set()
        self.shutdown()
        self.server_close()

    def take_over(self, folder, monkeypatch):
        """Make new processes download from here, and keep all that they install in `folder`."""
        hook = folder / "hook"
        hook.mkdir()
        (hook / "sitecustomize.py").write_text(SITECUSTOMIZE.format(url=f"{self.url}/versions"))
        monkeypatch.setenv("PYTHONPATH", str(hook), prepend=os.pathsep)
        monkeypatch.setenv("PYTHON_JULIAPKG_OFFLINE", "yes")
        monkeypatch.setenv("PYTHON_JULIAPKG_PROJECT", str(folder / "environment"))
        monkeypatch.setenv("JULIA_DEPOT_PATH", f"{folder / 'depot'}{os.pathsep}")
        monkeypatch.setenv("JULIA_PKG_OFFLINE", "true")
        monkeypatch.setenv("JULIA_PKG_SERVER", "")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("PYTHON_JULIACALL_EXE", "PYTHON_JULIACALL_PROJECT", "PYTHON_JULIAPKG_EXE"):
            monkeypatch.delenv(name, raising=False)
        # Pkg fetches the General registry unless it has another.
        registry = folder / "depot/registries/Empty"
        registry.mkdir(parents=True)
        (registry / "Registry.toml").write_text(
            'name = "Empty"\nuuid = "0b9a6a1c-6f43-4c55-9d3e-1f0e5a7c2b11"\n[packages]\n'
        )

    def listing(self):
        """Return what the site's versions.json would say of the stubs."""
        return {
            version: {"stable": True, "files": [self._entry(version)]} for version in self.versions
        }

    def _entry(self, version):
        archive, arch = archive_of(version), install_julia.get_arch()
        return {
            "version": version,
            "url": f"{self.url}/{version}.tar.gz",
            "os": install_julia.get_os(),
            "arch": arch,
            "triplet": f"{arch}-linux-{install_julia.get_libc() or 'gnu'}",
            "size": len(archive),
            "sha256": hashlib.sha256(archive).hexdigest(),
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/versions":
            body = json.dumps(self.server.listing()).encode()
        elif self.path == "/registries":  # as a package server, it offers none
            body = b""
        else:
            version = self.path.removeprefix("/").removesuffix(".tar.gz")
            self.server.downloads.append(version)
            self.server.may_finish.wait()
            body = archive_of(version)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *words):
        pass


def archive_of(version):
    """Return a stub of that version, packed as Julia's releases are."""
    program, buffer = STUB.format(version=version).encode(), io.BytesIO()
    member = tarfile.TarInfo(f"julia-{version}/bin/julia")
    member.size, member.mode = len(program), 0o755
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(member, io.BytesIO(program))
    return gzip.compress(buffer.getvalue(), mtime=0)
