import numpy as np


def standardize(values):
    """Say how many standard deviations each value lies from the mean."""
    center, spread = np.mean(values), np.std(values, ddof=1)
    return {"center": center, "spread": spread, "scores": (values - center) / spread}
