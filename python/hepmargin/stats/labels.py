"""Which of two labels means signal."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from hepmargin.errors import InputError
from hepmargin.stats.columns import Floats, encode_labels

# In small letters.
_SIGNAL_NAMES = {"signal", "sig", "sgn", "s", "true", "yes"}
_BACKGROUND_NAMES = {"background", "bkg", "bkgd", "bckg", "bgd", "bg", "false", "no"}  # "b" may be the quark


def signal_index(classes: NDArray[Any], signal: object = None) -> int | None:
    """The place of the signal among two labels, or None if neither `signal` nor the labels themselves tell.

    Of two numbers the greater is the signal. Names such as "Signal" and "bkg" mean what they say.
    """
    labels = classes.tolist()
    if signal is not None:
        if signal not in labels:
            raise InputError(f"signal={signal!r} is not a label. Give {labels[0]!r} or {labels[1]!r}.")
        return labels.index(signal)
    try:
        first, second = (float(label) for label in labels)
    except (TypeError, ValueError):
        return _signal_by_name(labels)
    return 0 if first > second else 1


def unknown_signal(classes: NDArray[Any], where: str) -> InputError:
    """`where` tells the user what takes `signal=`."""
    first, second = classes.tolist()
    return InputError(
        f"The labels {first!r} and {second!r} do not say which is the signal. "
        f"Give signal={first!r} or signal={second!r} to {where}."
    )


def signal_column(labels: ArrayLike, signal: object = None) -> Floats:
    """1 for signal, and 0 for background."""
    classes, indices = encode_labels(labels)
    if len(classes) != 2:
        raise InputError(
            f"The labels take {len(classes)} value(s), starting with {classes[:5].tolist()}. "
            "Give two: background and signal."
        )
    index = signal_index(classes, signal)
    if index is None:
        raise unknown_signal(classes, "this function")
    return indices if index == 1 else 1 - indices


def _signal_by_name(labels: list[Any]) -> int | None:
    names = [str(label).strip().casefold() for label in labels]
    candidates = []
    for index, name in enumerate(names):
        other = names[1 - index]
        if name in _SIGNAL_NAMES or other in _BACKGROUND_NAMES:
            candidates.append(index)
    return candidates[0] if len(candidates) == 1 else None
