"""Files and pasted tables in, one cleaned price series out."""
