"""Finding mail, and the people in it."""
