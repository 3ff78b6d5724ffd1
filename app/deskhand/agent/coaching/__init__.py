"""Help that overrules a weak model. Only a model whose catalog profile asks for it gets any."""
