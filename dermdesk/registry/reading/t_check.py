"""Check thickness and ulceration against the T category that a sheet gives beside them."""

from collections.abc import Sequence

import numpy as np

from dermdesk.registry.fields import FIELDS
from dermdesk.registry.reading.column_map import Choice, ColumnMap
from dermdesk.registry.reading.columns import Reading
from dermdesk.registry.reading.findings import Ask, row_list

# In mm. The ranges overlap, since AJCC 8 rounds to 0.1 mm and AJCC 6 and 7 do not.
_THICKNESS = {"1": (0, 1.05), "2": (1, 2.05), "3": (2, 4.05), "4": (4, np.inf)}
_FEWEST_ROWS = 3


def check_against_t(
    readings: list[Reading], column_map: ColumnMap, row_numbers: Sequence[int]
) -> None:
    """Ask about a column that another unit or key would mend, and name the rows of any other."""
    stated = next((r for r in readings if r.meaning.plain == "t_category"), None)
    if stated is None:
        return
    names = [o if isinstance(o, str) else "" for o in map(stated.outcomes.get, stated.cells.texts)]
    ranges = stated.cells.by_row([_THICKNESS.get(n[:1], (np.nan, np.nan)) for n in names], float)
    ulcerated = stated.cells.by_row(list(map(_ulcerated, names)), float)
    source = f"“{stated.column.name}”"
    for reading in readings:
        choice = column_map.choice(reading.column.name) or Choice(None)
        if reading.meaning.plain == "breslow_mm":
            if not choice.unit and _in_another_unit(reading.values(), *ranges.T):
                reading.ask_for_unit(f"fits {source} only in another unit")
            values = reading.values()
            wrong = (values < ranges[:, 0]) | (values > ranges[:, 1])
        elif reading.meaning.plain == "ulceration":
            values = reading.values()
            if not choice.values and _most(values + ulcerated == 1, values + ulcerated >= 0):
                codes = [text for text in reading.outcomes if text[:1].isdigit()]
                reading.outcomes |= dict.fromkeys(codes, Ask(f"is mostly the reverse of {source}"))
            wrong = reading.values() + ulcerated == 1
        else:
            continue
        if wrong.any():
            rows = row_list(row_numbers[row] for row in np.flatnonzero(wrong).tolist())
            reading.notes.append(f"does not fit {source} in {rows}, and was used as it stands")


def _ulcerated(name: str) -> float:
    """T1b may also be a matter of thickness or mitoses."""
    if name[:1] not in _THICKNESS or name == "1b":
        return np.nan
    return {"a": 0, "b": 1}.get(name[1:], np.nan)


def _in_another_unit(mm: np.ndarray, low: np.ndarray, high: np.ndarray) -> bool:
    # Any small number fits T1, so only the higher categories show that the values are too small.
    for factor in FIELDS["breslow_mm"].other_units.values():
        telling = (mm > 0) & (low >= (factor > 1))
        mended = (mm * factor >= low) & (mm * factor <= high) & ((mm < low) | (mm > high))
        if _most(mended & telling, telling):
            return True
    return False


def _most(chosen: np.ndarray, among: np.ndarray) -> bool:
    return bool(chosen.sum() >= _FEWEST_ROWS and 2 * chosen.sum() > among.sum())
