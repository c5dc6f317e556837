"""Track files: `[track,]t,x,y[,z]`, in the forms that people and spreadsheets save them."""

import csv
import math
import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, DecimalException
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from cogbot.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t| "
_TITLE_LINES = 100  # that may stand above the header
_SYNONYMS = {"time": "t", "stamp": "t", "timestamp": "t", "track_id": "track", "track id": "track"}
_HEADING = re.compile(r"[#%\s]*(.*?)[\s_]*(?:[\[(]\s*(.*?)\s*[\])])?\s*", re.DOTALL)  # a name, then a unit
_SECONDS = {"s": "1", "sec": "1", "seconds": "1", "ms": "1e-3", "us": "1e-6", "µs": "1e-6", "ns": "1e-9"}
_LATEST_STAMP = 1e11  # [s], in the year 5138; a larger stamp is in some other unit


@dataclass(frozen=True)
class Tracks:
    """A row for each of the file's. A value that is missing is NaN."""

    stamps: list[str]  # as written, but with a decimal point
    times: NDArray[np.float64]  # [s] since the first stamp, so that no digit of an epoch stamp is lost
    positions: NDArray[np.float64]
    labels: NDArray[np.int64]  # each row's index in `names`
    names: list[str] | None  # None without a track column
    time_heading: str = "t"

    def rows_by_track(self) -> list[NDArray[np.int64]]:
        order = np.argsort(self.labels, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.labels[order])) + 1)


class _Header(NamedTuple):
    line: int
    separator: str
    width: int
    columns: dict[str, int]
    time_unit: str


def read_tracks(path: Path) -> Tracks:
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            tracks = _read_rows(file, _find_header(file))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    order = np.argsort(tracks.labels, kind="stable")
    steps = np.diff(tracks.times[order])[np.diff(tracks.labels[order]) == 0]
    if np.count_nonzero(steps < 0) > 2 * np.count_nonzero(steps > 0) + 1:
        raise InputError(f"{path}: t runs backwards; sort the rows from the oldest to the newest")
    return tracks


def write_forecasts(
    path: Path, tracks: Tracks, positions: NDArray[np.float64], sigmas: NDArray[np.float64]
) -> None:
    names = [_as_text(name) for name in tracks.names or ()]
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(
            [*["track"] * bool(names), tracks.time_heading, *"xyz"[: positions.shape[1]], "sigma"]
        )
        for label, stamp, position, sigma in zip(
            tracks.labels, tracks.stamps, positions, sigmas, strict=True
        ):
            numbers = (f"{value:.12g}" for value in position.tolist())
            writer.writerow([*names[label : label + 1], stamp, *numbers, f"{sigma:.6g}"])


def _as_text(name: str) -> str:
    """Keeps a spreadsheet from running a track's name as a formula."""
    return f"'{name}" if name[0] in "=+-@" and not re.fullmatch(r"[+-]?[\d.]+", name) else name


def _split(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )


def _find_header(file: TextIO) -> _Header:
    nearest: tuple[int, list[str]] = (1, ["t", "x", "y"])
    for number, line in enumerate(islice(file, _TITLE_LINES), 1):
        for separator in _SEPARATORS:
            cells = next(_split([line.lstrip("#% ")], separator), [])
            headings = [
                match.groups("") for cell in cells if (match := _HEADING.fullmatch(cell[:100].lower()))
            ]
            names = [_SYNONYMS.get(name, name) for name, _ in headings]
            missing = [name for name in "txy" if name not in names]
            if not missing:
                return _header(number, separator, names, headings[names.index("t")][1] or "s")
            if len(missing) < len(nearest[1]):
                nearest = number, missing
    if len(nearest[1]) == 3:
        raise InputError("line 1: no header names the columns t, x and y (it must be UTF-8 text)")
    raise InputError(
        f"line {nearest[0]}: the header has no column {' or '.join(nearest[1])}; it needs t, x and y"
    )


def _header(line: int, separator: str, names: list[str], time_unit: str) -> _Header:
    wanted = [name for name in ("track", "t", "x", "y", "z") if name in names]
    for name in wanted:
        if names.count(name) > 1:
            raise InputError(f"line {line}: more than one column could be {name}; rename all but one")
    if time_unit not in _SECONDS:
        raise InputError(f"line {line}: t is in {time_unit!r}; give it in s, ms, us or ns")
    return _Header(line, separator, len(names), {name: names.index(name) for name in wanted}, time_unit)


class _Numbers:
    """Reads decimal points or decimal commas, but not both: one of them would then be grouping thousands."""

    def __init__(self) -> None:
        self._mark = ""

    def clean(self, cell: str, column: str) -> str:
        text = cell.strip().replace("\N{MINUS SIGN}", "-") or "nan"
        mark = "," if "," in text else "." if "." in text else self._mark
        text = text.replace(",", ".")
        try:
            float(text)
        except ValueError:
            raise InputError(f"{column} is {cell[:40]!r}, which is not a number") from None
        if mark != self._mark and self._mark:
            raise InputError(
                f"{column} is {cell[:40]!r}, but earlier decimals follow a {self._mark!r}; use one mark"
            )
        self._mark = mark
        return text


def _read_rows(file: TextIO, header: _Header) -> Tracks:
    columns, numbers, unit = header.columns, _Numbers(), Decimal(_SECONDS[header.time_unit])
    axes = [name for name in "xyz" if name in columns]
    stamps: list[str] = []
    times, positions, labels = array("d"), array("d"), array("q")
    names: dict[str, int] = {}
    first: Decimal | None = None
    rows = _split(file, header.separator)
    try:
        for cells in rows:
            if not "".join(cells).strip() or (cells[0].startswith("#") and not any(cells[1:])):
                continue
            if len(cells) <= max(columns.values()) or "".join(cells[header.width :]).strip():
                raise InputError(f"there are {len(cells)} values for the header's {header.width} columns")
            stamps.append(numbers.clean(cells[columns["t"]], "t"))
            if math.isfinite(float(stamps[-1])):
                seconds = Decimal(stamps[-1]) * unit
                first = seconds if first is None else first
                if abs(first) > _LATEST_STAMP:
                    raise InputError(
                        f"t is {stamps[-1]}, too large for seconds; head its column t [ms], t [us] or t [ns]"
                    )
                times.append(float(seconds - first))
            else:
                times.append(math.nan)
            positions.extend([float(numbers.clean(cells[columns[axis]], axis)) for axis in axes])
            name = cells[columns["track"]].strip() if "track" in columns else "only"
            if not name:
                raise InputError("track is empty; name the track on every row")
            labels.append(names.setdefault(name, len(names)))
    except (InputError, csv.Error, DecimalException) as error:
        raise InputError(f"line {header.line + rows.line_num}: {error}") from error
    if not stamps:
        raise InputError(f"line {header.line}: there are no rows under the header")
    table = np.reshape(positions, (-1, len(axes)))
    empty = [name for name, column in zip("txyz", (times, *table.T), strict=False) if np.isnan(column).all()]
    if empty and empty != ["z"]:
        raise InputError(f"line {header.line}: the column {empty[0]} has no values")
    return Tracks(
        stamps,
        np.array(times),
        table[:, :2] if empty else table,
        np.array(labels),
        list(names) if "track" in columns else None,
        "t" if unit == 1 else f"t [{header.time_unit}]",
    )
