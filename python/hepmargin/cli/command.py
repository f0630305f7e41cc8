"""The class of every command."""

from typing import Any

from typer.core import TyperCommand

from hepmargin.errors import InputError


class StrictCommand(TyperCommand):
    """Refuses an option that takes one value and is given twice, where the parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            takes_one_value = not option.multiple and not getattr(option, "is_flag", False)
            if takes_one_value and given.count(option) > 1:
                raise InputError(f"{option.opts[0]} is given {given.count(option)} times. Give it once.")
        return super().parse_args(ctx, args)
