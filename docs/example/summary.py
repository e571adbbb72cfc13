from pathlib import Path

from linreg.cli import main

main(["fit", str(Path(__file__).with_name("article.csv")), "--article"])
