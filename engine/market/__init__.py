"""Price files in, clean bars out."""
