"""The `parity` command. It exits with 0 (holds), 1 (a check failed) or 2 (could not run)."""

import argparse
import atexit
import contextlib
import gc
import signal
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from linreg.cli import shared
from parity.errors import ParityError
from parity.files import clear_report
from parity.julia import hosts
from parity.julia.session import Julia
from parity.report.json_form import as_json
from parity.report.page import write_page
from parity.report.results import Report
from parity.report.text import as_text

# Interpreting starts Julia several times sooner, but runs its loops hundreds of times slower.
_LARGEST_INTERPRETED_FILE = 100_000
_LARGEST_NUMBER = 10**6
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_MODELS_HELP = "judge linear models with many predictors; x is then the model matrix"


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that `argv` gives, by default the process's, and return its exit code."""
    parser = argparse.ArgumentParser(
        prog="parity", description="Check Python against Julia and exact arithmetic."
    )
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        name: str, run: Callable[[argparse.Namespace], int], text: str
    ) -> argparse.ArgumentParser:
        command = subcommands.add_parser(name, help=text, description=text)
        command.set_defaults(run=run)
        return command

    audit = add("audit", _audit, "check a whole Python library against a Julia one")
    _add_audit_options(audit)
    check = add("check", _check, "judge regressions against exact arithmetic and GLM.jl")
    _add_check_options(check)
    add("record", _record, "write the GLM.jl recordings from live Julia")
    add("warm", _warm, "keep Julia running for the pytest runs in this folder, until Ctrl-C")
    hunt = add("hunt", _hunt, "search for data on which a regression is not right")
    _add_hunt_options(hunt)
    script = add("script", _script, "compare what a Julia script and its port print")
    _add_script_options(script)

    with _stopping_as_on_ctrl_c():
        return shared.run(parser, argv, ParityError)


def _add_audit_options(audit: argparse.ArgumentParser) -> None:
    audit.add_argument("julia", metavar="JULIA", help="a .jl file or a package")
    audit.add_argument("python", metavar="PYTHON", help="a .py file or a module")
    audit.add_argument(
        "--driver",
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="a script or test file, in either language, that uses the library "
        "(default: the Julia package's tests)",
    )
    audit.add_argument(
        "--seconds",
        action=shared.Once,
        type=float,
        metavar="N",
        help="the most time to spend on varying the drivers' calls; 0 varies none (default: 60)",
    )
    _add_project_option(audit)
    _add_report_options(audit)


def _add_project_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--julia-project",
        action=shared.Once,
        type=Path,
        metavar="DIR",
        help="the Julia project with your packages",
    )


def _add_check_options(check: argparse.ArgumentParser) -> None:
    check.add_argument("--models", action="store_true", help=_MODELS_HELP)
    check.add_argument("--live", action="store_true", help="ask Julia, not the recordings")
    _add_candidate_option(check.add_argument)
    source = check.add_mutually_exclusive_group()
    source.add_argument(
        "--case", action="append", default=[], help="only this stored case; may repeat"
    )
    source.add_argument("--data", action=shared.Once, metavar="FILE", help="judge on this file")
    check.add_argument(
        "--baseline",
        action=shared.Once,
        type=Path,
        metavar="OLD.json",
        help="an earlier --json report",
    )
    _add_report_options(check)
    shared.add_file_options(check, many_x=True)


def _add_hunt_options(hunt: argparse.ArgumentParser) -> None:
    hunt.add_argument("--models", action="store_true", help=_MODELS_HELP)
    target = hunt.add_mutually_exclusive_group()
    _add_candidate_option(target.add_argument)
    target.add_argument("--live", action="store_true", help="hunt in GLM.jl")
    hunt.add_argument("--seed", type=int, default=0)
    hunt.add_argument(
        "--examples", type=_positive, default=300, help="datasets to try (default: 300)"
    )


def _add_script_options(script: argparse.ArgumentParser) -> None:
    script.add_argument("reference", type=Path, metavar="REFERENCE.jl")
    script.add_argument("port", type=Path, metavar="PORT.py")
    mode = script.add_mutually_exclusive_group()
    for name, text in (("live", "run Julia"), ("record", "run Julia and store what it prints")):
        mode.add_argument(
            f"--{name}", dest="mode", action="store_const", const=name, default="replay", help=text
        )
    script.add_argument(
        "--depends",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a file that the script reads; may repeat",
    )
    script.add_argument(
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also compare this text file, which both scripts write; may repeat",
    )
    _add_project_option(script)
    script.add_argument(
        "--digits",
        action=shared.Once,
        type=_positive,
        help="the significant digits that numbers must share",
    )
    _add_report_options(script)


def _add_candidate_option(add_argument: Callable[..., object]) -> None:
    add_argument(
        "--candidate",
        action=shared.Once,
        metavar="MODULE:FUNCTION",
        help="judge this function of x and y, not our variants",
    )


def _add_report_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print JSON")
    command.add_argument(
        "--html",
        action=shared.Once,
        type=Path,
        metavar="OUT",
        help="also write a page for a reviewer",
    )


def _reporting(
    run: Callable[[argparse.Namespace], tuple[Report, str]],
) -> Callable[[argparse.Namespace], int]:
    """Make a command of `run`, which returns a report and its text, to print and write as asked."""

    def command(args: argparse.Namespace) -> int:
        if args.html:
            clear_report(args.html, "html", "--html")
        report, text = run(args)
        print(as_json(report) if args.json else text)
        if args.html:
            write_page(report, args.html)
        return 0 if report.holds else 1

    return command


@_reporting
def _audit(args: argparse.Namespace) -> tuple[Report, str]:
    """Run `parity audit`."""
    from parity.library.audit.command import run_command

    return run_command(args.julia, args.python, args.driver, args.seconds, args.julia_project)


@_reporting
def _check(args: argparse.Namespace) -> tuple[Report, str]:
    """Run `parity check`."""
    is_large = args.data and (
        args.data == "-" or Path(args.data).stat().st_size > _LARGEST_INTERPRETED_FILE
    )
    with _starting_suite(is_live=args.live, compile_mode="yes" if is_large else "min") as julia:
        from parity.suite.commands import run_check

        report = run_check(args, julia)
    return report, as_text(report)


def _record(args: argparse.Namespace) -> int:
    """Run `parity record`, and return its exit code."""
    from parity.suite.commands import run_record

    with Julia(lambda: hosts.juliacall("min")) as julia:
        return run_record(julia)


def _warm(args: argparse.Namespace) -> int:
    """Run `parity warm` until it is interrupted."""
    from parity.julia import warm

    warm.serve(Path.cwd())
    return 0


def _hunt(args: argparse.Namespace) -> int:
    """Run `parity hunt`, and return its exit code."""
    with _starting_suite(is_live=args.live, compile_mode="min") as julia:
        from parity.suite.commands import run_hunt

        return run_hunt(args, julia)


@contextlib.contextmanager
def _starting_suite(*, is_live: bool, compile_mode: str) -> Iterator[Julia | None]:
    """Yield a Julia that starts while Python imports the suite, or None if none is wanted."""
    # Searching scipy's and numba's objects for garbage, as they load and at the exit, would take
    # a quarter of a check's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    with Julia(lambda: hosts.juliacall(compile_mode)) as julia:
        if is_live:
            julia.start()
        yield julia if is_live else None


@_reporting
def _script(args: argparse.Namespace) -> tuple[Report, str]:
    """Run `parity script`."""
    from parity.script.comparing import Scripts, compare_scripts

    scripts = Scripts(args.reference, args.port, args.depends, args.output, args.julia_project)
    report = compare_scripts(scripts, args.mode, args.digits)
    return report, as_text(report)


def _positive(text: str) -> int:
    """Parse an option's value as a whole number from 1 to a million."""
    if not (text.isdecimal() and 0 < int(text) <= _LARGEST_NUMBER):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {_LARGEST_NUMBER}")
    return int(text)


@contextlib.contextmanager
def _stopping_as_on_ctrl_c() -> Iterator[None]:
    """Treat a request to end, or a hang-up, as Ctrl-C, so that we clean up and say why we stop."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    earlier = {
        number: signal.signal(number, signal.default_int_handler)
        for number in numbers
        if signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
