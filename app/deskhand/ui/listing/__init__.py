"""What the pages of lists share: avatars, a fast list of rows, and a list beside its detail."""
