"""A registry study as sections of words, tables and charts, and those as a PDF and a workbook."""
