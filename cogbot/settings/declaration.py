"""Typed, documented, range-checked settings."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from cogbot.errors import InputError, unknown

Value = bool | int | float | str | tuple[float, ...]
AnySettings = TypeVar("AnySettings", bound="Settings")

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Setting:
    """The default's type is the setting's type. A tuple holds that many numbers."""

    default: Value
    meaning: str
    unit: str = ""
    choices: tuple[str, ...] = ()
    within: tuple[float, float] = (-math.inf, math.inf)

    def parse(self, name: str, given: object) -> Value:
        """From a user's text, or from whatever YAML made of it."""
        if isinstance(given, Mapping):
            raise InputError(f"{name} takes a value, and has names under it; check the indentation")
        if isinstance(self.default, bool):
            if str(given).lower() not in _TRUTH:
                raise InputError(f"{name} is true or false; got {given!r}")
            return _TRUTH[str(given).lower()]
        if isinstance(self.default, str):
            text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
            if self.choices and text.lower() not in self.choices:
                raise unknown(f"value of {name}", text, self.choices)
            return text.lower() if self.choices else text
        if isinstance(self.default, tuple):
            parts = split_numbers(given)
            if len(parts) != len(self.default):
                raise InputError(f"{name} is {len(self.default)} numbers; got {given!r}")
            return tuple(self._number(name, part, float) for part in parts)
        return self._number(name, given, type(self.default))

    def _number(self, name: str, given: object, kind: type) -> Any:
        try:
            number = kind(str(given))
        except ValueError:
            raise InputError(f"{name} takes {'whole ' * (kind is int)}numbers; got {given!r}") from None
        low, high = self.within
        if not (low <= number <= high and abs(number) < math.inf):
            bounds = (
                f"from {round(low, 4)} to {round(high, 4)}"
                if high < math.inf
                else f"finite, and at least {low:g}"
            )
            raise InputError(f"{name} must be {bounds} {self.unit}".rstrip() + f"; got {given}")
        return number


def setting(default: Value, meaning: str, **details: Any) -> Any:
    """A field of a `Settings` class. `details` are the other fields of `Setting`."""
    return dataclasses.field(default=default, metadata={"setting": Setting(default, meaning, **details)})


@dataclass(frozen=True)
class Settings:
    node: ClassVar[str]  # the node's name, and its module in `cogbot.nodes`

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        """Whether a run needs this node. `values` holds the robot, and all that is not at its default."""
        return True

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        return {field.name: field.metadata["setting"] for field in dataclasses.fields(cls)}

    @classmethod
    def like(cls, name: str, **changes: Any) -> Any:
        """A field for another class, declared as this class declares `name`."""
        return setting(**{**vars(cls.declared()[name]), **changes})

    @classmethod
    def parse(cls: type[AnySettings], given: Mapping[str, object]) -> AnySettings:
        """Takes the names that this class declares, and leaves the others."""
        declared = cls.declared()
        return cls(**{name: declared[name].parse(name, given[name]) for name in declared if name in given})


def split_numbers(given: object) -> list[str]:
    """The parts of a list, or of text such as `1,2` or `[1, 2]`."""
    parts = given if isinstance(given, list | tuple) else str(given).strip("[]() ").split(",")
    return [str(part).strip() for part in parts]
