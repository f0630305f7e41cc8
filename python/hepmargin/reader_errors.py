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
        try:
            return method(reader, *arguments, **keywords)
        except (TypeError, root.std.runtime_error):
            pass
        if name == "BookMVA" and len(arguments) == 2 and isinstance(arguments[0], str | root.TString):
            root.HepMargin.CheckWeightFile(str(arguments[1]))
        return method(reader, *(root.TString(x) if isinstance(x, str) else x for x in arguments), **keywords)

    return call


@functools.cache
def reveal_reader_errors() -> None:
    import ROOT

    for name in ("BookMVA", "EvaluateMVA", "EvaluateMulticlass", "EvaluateRegression"):
        setattr(ROOT.TMVA.Reader, name, _revealing(ROOT, name, getattr(ROOT.TMVA.Reader, name)))
