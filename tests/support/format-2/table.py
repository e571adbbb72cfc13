from pathlib import Path

factor = float(Path("factor.txt").read_text())
print("factor", factor)
Path("table.txt").write_text(f"1 {factor / 3}\n")
