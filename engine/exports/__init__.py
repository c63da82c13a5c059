"""Results as files: tables as text, and the report's content, HTML and workbook."""
