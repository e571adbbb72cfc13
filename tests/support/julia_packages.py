"""Write small Julia packages and projects into a porter's folder."""

import uuid


def uuid_of(name):
    return uuid.uuid5(uuid.NAMESPACE_OID, name)


def write_package(porter, name, body, *, folder=None, entry_file=None):
    folder = folder or name
    settings = f'name = "{name}"\nuuid = "{uuid_of(name)}"\nversion = "0.2.0"\n'
    if entry_file:
        settings += f'entryfile = "{entry_file}"\n'
    porter.write(f"{folder}/Project.toml", settings)
    porter.write(f"{folder}/{entry_file or f'src/{name}.jl'}", f"module {name}\n{body}\nend")


def write_project(porter, packages, *, manifest="Manifest.toml"):
    """Make `env` the project of the tests. `packages` has each one's lines of the Manifest."""
    names = "".join(f'{name} = "{uuid_of(name)}"\n' for name in packages)
    entries = "".join(
        f'[[deps.{name}]]\nuuid = "{uuid_of(name)}"\n{lines}\n' for name, lines in packages.items()
    )
    porter.write("env/Project.toml", f"[deps]\n{names}")
    porter.write(f"env/{manifest}", f'manifest_format = "2.0"\n{entries}')
    porter.write("pytest.ini", "[pytest]\njulia_project = env")


def develop(porter, **bodies):
    """Write a package for each name, and a project that develops them all."""
    for name, body in bodies.items():
        write_package(porter, name, body)
    write_project(porter, {name: f'path = "../{name}"' for name in bodies})
