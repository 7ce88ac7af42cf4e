"""Spreadsheet files, of any usual kind, as grids of text cells."""
