from pathlib import Path

from linreg.cli import main

main(["fit", str(Path(__file__).parents[2] / "fixtures/cases/article.csv"), "--article"])
