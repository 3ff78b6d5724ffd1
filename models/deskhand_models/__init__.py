"""Running a language model: fetching it, prompting it and reading its replies."""
