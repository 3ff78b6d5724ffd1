"""The SQL function with which triggers fill the full-text index of mail."""

import sqlite3

from deskhand_tools.text import folding


def install(connection: sqlite3.Connection) -> None:
    """Register the function, which every connection that writes a message needs."""
    connection.create_function("indexed_words", 1, indexed_words, deterministic=True)


def indexed_words(text: str) -> str:
    """The folded terms with spaces between them, which is all that the tokenizer looks for."""
    return " ".join(folding.terms(text))
