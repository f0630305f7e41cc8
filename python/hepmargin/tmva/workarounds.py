"""The patches to PyROOT's TMVA::Reader and TMVA::Factory. docs/architecture.md lists them with their reasons."""

import functools
from collections.abc import Callable
from typing import Any

type Method = Callable[..., Any]


def patch_tmva(root: Any) -> None:
    reader, factory = root.TMVA.Reader, root.TMVA.Factory
    for name in ("BookMVA", "EvaluateMVA", "EvaluateMulticlass", "EvaluateRegression"):
        setattr(reader, name, _with_tstrings(root, getattr(reader, name)))
    reader.BookMVA = _checking_weight_file(root, reader.BookMVA)
    reader.BookMVA = _preparing_pykeras(root, reader.BookMVA)
    factory.BookMethod = _preparing_pykeras(root, factory.BookMethod)


def _with_tstrings(root: Any, method: Method) -> Method:
    """If PyROOT converts a str to a TString and the call then throws, it reports "could not convert argument 1" and
    drops the exception. So the strings are converted before the call."""
    tstring = functools.lru_cache(root.TString)  # a tag comes again for every event

    def converted(value: Any) -> Any:
        # BookMVA takes the text of a weight file too, and tells it from a path by its not being a TString.
        if isinstance(value, str) and not value.lstrip().startswith("<"):
            return tstring(value)
        return value

    @functools.wraps(method, updated=())
    def call(reader: Any, *arguments: Any, **keywords: Any) -> Any:
        if keywords:
            keywords = {name: converted(value) for name, value in keywords.items()}
        return method(reader, *map(converted, arguments), **keywords)

    return call


def _weight_file(root: Any, arguments: tuple[Any, ...]) -> str | None:
    """The file, if these are the arguments of BookMVA(tag, file)."""
    if len(arguments) == 2 and isinstance(arguments[0], str | root.TString):
        return str(arguments[1])
    return None


def _checking_weight_file(root: Any, book: Method) -> Method:
    """The Reader hangs on a file with another ending, and says only "FATAL error" for one that is missing or cut."""

    @functools.wraps(book, updated=())
    def call(reader: Any, *arguments: Any, **keywords: Any) -> Any:
        path = _weight_file(root, arguments)
        if path is None:
            return book(reader, *arguments, **keywords)
        if not path.endswith((".xml", ".txt")):
            root.HepMargin.CheckWeightFile(path)
        try:
            return book(reader, *arguments, **keywords)
        except (TypeError, root.std.runtime_error) as error:
            failure = error
        root.HepMargin.CheckWeightFile(path)  # which raises if the file is the cause
        raise failure

    return call


def _is_pykeras_file(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return b'Method="PyKeras::' in file.read(1000)
    except OSError:  # which the Reader will report
        return False


def _books_pykeras(root: Any, arguments: tuple[Any, ...]) -> bool:
    path = _weight_file(root, arguments)
    if path is not None:
        return _is_pykeras_file(path)
    # BookMVA takes the type of the method first, and BookMethod after the loader.
    for argument in arguments[:2]:
        if isinstance(argument, str | root.TString):
            return str(argument) == "PyKeras"
        if isinstance(argument, int):
            return argument == root.TMVA.Types.kPyKeras
    return False


def _preparing_pykeras(root: Any, book: Method) -> Method:
    """Leaves PyKeras alone, and its library unloaded, until a PyKeras method is booked."""

    @functools.wraps(book, updated=())
    def call(owner: Any, *arguments: Any, **keywords: Any) -> Any:
        if _books_pykeras(root, (*arguments, *keywords.values())):
            root.HepMargin.Plugin.Load()
        return book(owner, *arguments, **keywords)

    return call
