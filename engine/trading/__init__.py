"""Trading rules, fills, costs and performance."""
