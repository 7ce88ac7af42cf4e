"""PDF, workbook and CSV output."""
