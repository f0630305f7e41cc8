"""Lets the errors of TMVA::Reader reach Python with their cause.

When a call converts a str to a TString and then throws, PyROOT reports "could not convert argument 1" and drops the
exception. Repeating the failed call with TStrings brings the real one out.
"""

import functools
from collections.abc import Callable
from typing import Any


def _revealing(root: Any, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method, updated=())
    def call(reader: Any, *arguments: Any, **keywords: Any) -> Any:
        books_file = name == "BookMVA" and len(arguments) == 2 and isinstance(arguments[0], str | root.TString)
        if books_file and not str(arguments[1]).endswith((".xml", ".txt")):  # on which the Reader would hang
            root.HepMargin.CheckWeightFile(str(arguments[1]))
        try:
            return method(reader, *arguments, **keywords)
        except (TypeError, root.std.runtime_error):
            pass
        if books_file:
            root.HepMargin.CheckWeightFile(str(arguments[1]))
        return method(reader, *(root.TString(x) if isinstance(x, str) else x for x in arguments), **keywords)

    return call


def reveal_reader_errors(root: Any) -> None:
    for name in ("BookMVA", "EvaluateMVA", "EvaluateMulticlass", "EvaluateRegression"):
        setattr(root.TMVA.Reader, name, _revealing(root, name, getattr(root.TMVA.Reader, name)))
