"""Charts. A page describes panes of layers, and `TimeChart` draws them."""
