"""Every setting, declared once. The window's form and the commands' options are made from these fields."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from engine.errors import InputError

BarSize = Literal["daily", "weekly", "monthly", "native"]
Method = Literal["emd", "eemd", "ceemdan"]
Protocol = Literal["walk-forward", "hindsight"]


def setting(
    default: Any,
    title: str,
    help: str,
    bounds: tuple[float, float] | None = None,
    *,
    option: str = "",
    unset: str = "",
    advanced: bool = False,
) -> Any:
    """Declare a field. `option` overrides the option's name; `unset` says what None stands for."""
    low, high = bounds or (None, None)
    extra: dict[str, Any] = {"bounds": bounds, "option": option, "unset": unset, "advanced": advanced}
    return Field(default, title=title, description=help, ge=low, le=high, json_schema_extra=extra)


def detail(field: FieldInfo, name: Literal["bounds", "option", "unset", "advanced"]) -> Any:
    """One of the details that `setting` stored on a field."""
    assert isinstance(field.json_schema_extra, dict)
    return field.json_schema_extra[name]


class Group(BaseModel):
    """Settings that belong together. Frozen and hashable, so a result can be keyed by them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def option(cls, name: str) -> str:
        """A field's command-line spelling."""
        return detail(cls.model_fields[name], "option") or "--" + name.replace("_", "-")

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build from what a user gave, with a plain message for the first bad value."""
        try:
            return cls(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            field = cls.model_fields[name]
            if bounds := detail(field, "bounds"):
                need = f"must be from {bounds[0]:,} to {bounds[1]:,}"
            elif fault["type"].startswith("date"):
                need = "must be a date such as 2015-12-31"
            else:
                need = fault["msg"].replace("Input should", "must")
            raise InputError(f"{field.title} {need}, not {fault['input']}.", cls.option(name)) from None


class BarSettings(Group):
    bars: BarSize | None = setting(
        None,
        "Bars",
        "The length of one step. Unless set, daily files are read as weekly bars and others as they are.",
        unset="Automatic",
    )
    start: date | None = setting(None, "From", "The first date used.", option="--from", unset="First row")
    end: date | None = setting(None, "To", "The last date used.", option="--to", unset="Last row")
    week_close: Literal["last", "first"] = setting(
        "last", "Week's close", "Which trading day's close stands for the week.", advanced=True
    )
    last_bar_complete: bool = setting(
        False,
        "Last bar is complete",
        "Treat the last week, month or day as finished although it ends early, as before a holiday.",
        advanced=True,
    )


class SiftSettings(Group):
    trials: int = setting(
        100,
        "Trials",
        "How many noisy copies EEMD and CEEMDAN average. They come in pairs, so an odd number is rounded up.",
        (2, 100_000),
    )
    noise: float = setting(
        0.2, "Noise", "The noise added to each copy, in standard deviations.", (0.001, 2), advanced=True
    )
    sifts: int | None = setting(
        None,
        "Sifts",
        "Rounds of sifting for each component. Unless set, EMD sifts until it settles and the others 10 times.",
        (1, 1000),
        unset="Automatic",
        advanced=True,
    )
    imfs: int | None = setting(
        None,
        "IMFs",
        "The most cycles (intrinsic mode functions) to split off before the trend.",
        (1, 24),
        unset="Automatic",
        advanced=True,
    )
    sifter: Literal["fast", "reference"] = setting(
        "fast",
        "Sifter",
        "Siftcast's compiled kernel, or the EMD-signal library, which is hundreds of times slower.",
        advanced=True,
    )


class RunSettings(Group):
    seed: int = setting(
        0,
        "Seed",
        "Fixes all random numbers: the same seed gives the same result.",
        (0, 2**31 - 1),
        advanced=True,
    )
    threads: int | None = setting(
        None,
        "Threads",
        "How many cores to use. It never changes a result.",
        (1, 256),
        unset="All cores",
        advanced=True,
    )
