"""Commands for connected accounts, their conflicts and their outbox."""
