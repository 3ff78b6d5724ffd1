"""The checks behind `deskhand doctor`. They change nothing, and reach no other computer."""
