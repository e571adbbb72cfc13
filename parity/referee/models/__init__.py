"""Judge two fitted models by what each was asked to fit."""
