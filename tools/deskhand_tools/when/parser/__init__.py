"""From text to tokens, and from tokens to the parts of a phrase."""
