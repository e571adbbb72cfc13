"""Fit a model to the columns of a file."""

from linreg.model.from_file.choice import Request, choose
from linreg.model.from_file.fitted import FileModel, fit_chunks, fit_table
from linreg.model.from_file.points import typed_point

__all__ = ["FileModel", "Request", "choose", "fit_chunks", "fit_table", "typed_point"]
