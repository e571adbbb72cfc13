"""The bridge under juliacall, run as a script. Nothing else imports juliacall."""

from pathlib import Path

if __name__ == "__main__":
    import juliacall

    # Only our own references run here, and they leave no state, so calls are not isolated.
    juliacall.Main.include(str(Path(__file__).parent / "bridge/start.jl"))
    juliacall.Main.ParityBridge.serve(False)
