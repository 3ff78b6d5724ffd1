"""Which model runs, on this computer or on a server."""
