"""Plain text handling that every feature shares: decoding, folding and content lines."""
