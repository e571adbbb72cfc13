"""Fit a model to the columns of a file."""

from linreg.file_models.choice import Request, choose
from linreg.file_models.fitted import FileModel, fit_chunks, fit_table
from linreg.file_models.points import typed_point

__all__ = ["FileModel", "Request", "choose", "fit_chunks", "fit_table", "typed_point"]
