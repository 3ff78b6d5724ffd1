"""The painted day, week and month grids."""
