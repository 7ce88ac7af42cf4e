"""Small registries for tests, as grids of text."""

import pandas as pd

from dermdesk.registry.reading.reader import import_sheets
from dermdesk.tables.grid import Sheet


def imported(rows, column_map=None):
    grid = [row.split("|") if isinstance(row, str) else list(row) for row in rows]
    return import_sheets([Sheet("", grid)], "test.csv", column_map)


def one_column(header, cells, column_map=None):
    rows = [[f"P{number}", cell] for number, cell in enumerate(cells, 1)]
    return imported([["Patient ID", header], *rows], column_map)


def values(result, key):
    return [None if pd.isna(value) else value for value in result.registry.frame[key]]


def notes(result):
    return " ".join(result.registry.notes)


GRID = [
    ["Patient ID", "Name", "Âge", "Épaisseur (µm)", "Ulcération", "Mitoses/mm²", "pN"],
    ["007", "Müller; Zoë", "61", "1250", "présente", "2,5", "pN1a"],
    ["008", 'O\'Neil, "Jo"', "48", "800", "non", "0", "pN0"],
    ["009", "Núñez", "", "4100", "non renseigné", ">10", "pNx"],
]
WANTED = imported(GRID).registry.frame
