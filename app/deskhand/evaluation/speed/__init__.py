"""How fast a model answers on this computer: the work behind `deskhand bench`."""
