"""Files in mail: those that arrived, and those that a draft will carry."""
