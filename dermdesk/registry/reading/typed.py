"""A measurement typed into a form, read by the same rules as a spreadsheet's cell."""

from dermdesk.registry.fields import Field
from dermdesk.registry.reading.cells import Unreadable, is_unknown, tidy
from dermdesk.registry.reading.quantities import quantity, stand_in, stored_value


def typed_value(text: str, field: Field, unit: str) -> float | None:
    """The value in the stored unit, or None for unknown. Raises `Unreadable`."""
    if is_unknown(text := tidy(text)):
        return None
    typed = quantity(text, field)
    if not (unit := typed.unit or unit):
        raise Unreadable("choose its unit")
    if typed.bound and field.key == "breslow_mm":
        raise Unreadable("give the measured thickness, not a limit")
    return stand_in(field, stored_value(typed, unit, field, decimal_marks={"."}), typed.bound)
