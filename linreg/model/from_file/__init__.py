"""Fit a model to the columns of a file.

choice.py   which columns the model uses
factors.py  columns of text as terms
fitted.py   the fit, in one pass over the rows
points.py   where a user wants a prediction
"""

from linreg.model.from_file.choice import Request, choose
from linreg.model.from_file.fitted import FileModel, fit_chunks, fit_table
from linreg.model.from_file.points import typed_point

__all__ = ["FileModel", "Request", "choose", "fit_chunks", "fit_table", "typed_point"]
