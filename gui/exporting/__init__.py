"""Tables, charts and reports on their way out of the window."""
