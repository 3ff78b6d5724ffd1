"""What every feature builds on: tools, results, approval, undo and transactions."""
