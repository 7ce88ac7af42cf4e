"""Turn a clinic's spreadsheet into a `Registry`."""
