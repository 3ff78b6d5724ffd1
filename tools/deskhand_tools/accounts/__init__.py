"""Connected accounts: their passwords, connecting to them, and syncing."""
