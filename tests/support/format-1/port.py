import numpy as np


def spread(x, corrected):
    return {"std": np.std(x, ddof=corrected), "n": len(x)}


def center(x):
    level = x.mean()
    x -= level
    return level
