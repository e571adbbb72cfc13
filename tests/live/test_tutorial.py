"""Follow the tutorial from an empty folder, with real Julia."""

from pages import TUTORIAL, follow

RECORDING = "julia_recordings/test_scores/test_heights.json"


def test_each_step_prints_what_the_page_shows(tmp_path, monkeypatch, program):
    monkeypatch.setenv("PYTHON_JULIACALL_EXE", program)
    folder = tmp_path / "scores"
    folder.mkdir()
    follow(TUTORIAL, folder)
    assert (tmp_path / "scores-ci" / RECORDING).read_text() == (folder / RECORDING).read_text()
