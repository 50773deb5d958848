import re

# What makes a spreadsheet run a cell, after any blanks. An apostrophe is here so that escaping can be undone.
_DANGEROUS = re.compile(r"[\t\r\n']|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def as_text(value: object) -> str:
    """A cell that no spreadsheet takes for a formula. Numbers stay numbers."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    return f"'{value}" if _DANGEROUS.match(value) else value


def from_text(cell: str) -> str:
    """Undoes `as_text`, and the apostrophe that people type to keep an id from becoming a number."""
    escaped = cell.startswith("'") and (_DANGEROUS.match(cell, 1) or cell[1:].isdecimal())
    return cell[1:] if escaped else cell
