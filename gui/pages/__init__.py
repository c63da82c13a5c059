"""One page for each study."""
