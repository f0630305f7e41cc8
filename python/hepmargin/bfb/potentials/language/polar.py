"""Rewrites a SymPy potential in moduli and phases as one in Cartesian fields.

A field inside exp, cos or sin is the phase θ of some modulus r. With z = r exp(iθ) = re_r + i im_r, a term
r^a exp(ibθ) is z^((a+b)/2) times z*^((a−b)/2). So it is a polynomial if both of those powers are whole numbers.
"""

from collections.abc import Sequence
from typing import Any

import sympy

from hepmargin.errors import InputError


def to_cartesian(expression: Any, fields: Sequence[str]) -> tuple[Any, list[str]]:
    """The expression and its fields, with each modulus r and its phase replaced by re_r and im_r."""
    phases = _phases(expression, fields)
    if not phases:
        return expression, list(fields)
    symbols = {symbol.name: sympy.Symbol(symbol.name, real=True) for symbol in expression.free_symbols}
    expression = expression.xreplace({symbol: symbols[symbol.name] for symbol in expression.free_symbols})

    # Expand in powers of a symbol for each phase factor exp(iθ).
    phase_factors = {phase: sympy.Dummy(phase) for phase in phases}
    expanded = sympy.expand(expression.rewrite([sympy.cos, sympy.sin], sympy.exp))
    expanded = expanded.subs({symbols[phase]: -sympy.I * sympy.log(phase_factors[phase]) for phase in phases})
    terms = sympy.Add.make_args(sympy.expand(expanded))

    candidates = [name for name in fields if name in symbols and name not in phases]
    modulus_of: dict[str, str] = {}
    for phase in phases:
        fitting = [name for name in candidates if _is_modulus(symbols[name], phase_factors[phase], terms)]
        modulus_of[phase] = _nearest_modulus(phase, fitting, fields)
        candidates.remove(modulus_of[phase])

    new_names = {}
    for phase, modulus in modulus_of.items():
        terms = tuple(_cartesian_term(term, symbols[modulus], phase_factors[phase]) for term in terms)
        new_names[modulus] = f"re_{modulus}"
        new_names[phase] = f"im_{modulus}"
    return sympy.Add(*terms), [new_names.get(name, name) for name in fields]


def _phases(expression: Any, fields: Sequence[str]) -> list[str]:
    arguments: set[str] = set()
    for call in expression.atoms(sympy.exp, sympy.cos, sympy.sin):
        arguments.update(symbol.name for symbol in call.free_symbols)
    return [name for name in fields if name in arguments]


def _is_modulus(field: Any, phase_factor: Any, terms: Sequence[Any]) -> bool:
    return all(_powers_of_z(term, field, phase_factor) is not None for term in terms)


def _nearest_modulus(phase: str, fitting: list[str], fields: Sequence[str]) -> str:
    """Of the fields that fit, the one that is listed nearest to the phase. One before it wins a tie."""
    if not fitting:
        raise InputError(
            f"The phase {phase} has no modulus r for which the potential is a polynomial in r*exp(I*{phase}). "
            "Write each complex component as its own modulus times its own phase."
        )
    place = fields.index(phase) - 0.5
    return min(fitting, key=lambda name: abs(fields.index(name) - place))


def _powers_of_z(term: Any, modulus: Any, phase_factor: Any) -> tuple[int, int] | None:
    """The powers of z and of its conjugate in a term, or None if they are not whole numbers."""
    _, a = term.as_coeff_exponent(modulus)
    _, b = term.as_coeff_exponent(phase_factor)
    if b.is_Integer and a >= abs(b) and (a + b) % 2 == 0:
        return int(a + b) // 2, int(a - b) // 2
    return None


def _cartesian_term(term: Any, modulus: Any, phase_factor: Any) -> Any:
    x, y = sympy.symbols([f"re_{modulus}", f"im_{modulus}"], real=True)
    power, conjugate_power = _powers_of_z(term, modulus, phase_factor) or (0, 0)
    other_factors = term.xreplace({modulus: 1, phase_factor: 1})
    return other_factors * (x + sympy.I * y) ** power * (x - sympy.I * y) ** conjugate_power
