"""The bridge under juliacall, run as a script. Nothing else imports juliacall."""

from pathlib import Path

if __name__ == "__main__":
    import juliacall

    juliacall.Main.include(str(Path(__file__).with_name("bridge.jl"))).serve()
