"""Follow the tutorial with no Julia. tests/live/test_tutorial.py follows it live."""

import shutil

from pages import TUTORIAL, Step, assert_step, blocks_of, save, steps_of

FINISHED = TUTORIAL.with_suffix("")


def replayed(step):
    """Return the step as a replay gives it: the same words, with no news of a recording."""
    before, _, news = step.shown.partition("===== Recorded from Julia")
    kept = before.splitlines()[:-1] + news.splitlines()[2:]
    shown = "\n".join(kept).replace("(live,", "(recorded,")
    return Step(step.command.replace(" --julia=update", ""), shown, step.status)


def test_each_step_prints_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHON_JULIACALL_EXE", "none")
    folder = tmp_path / "scores"
    folder.mkdir()
    for block in blocks_of(TUTORIAL):
        save(block, folder)
        for step in steps_of(block):
            if "--julia=update" in step.command:
                shutil.copytree(FINISHED / "julia_recordings", folder / "julia_recordings")
                assert_step(replayed(step), folder)
            elif "--julia=live" not in step.command:
                assert_step(step, folder)


def test_the_finished_files_are_those_of_the_page():
    blocks = [block for block in blocks_of(TUTORIAL) if "file" in block.options]
    last_versions = {block.options["file"]: block.text for block in blocks}
    kept = {path.name: path.read_text("utf-8") for path in FINISHED.iterdir() if path.is_file()}
    assert kept == last_versions
