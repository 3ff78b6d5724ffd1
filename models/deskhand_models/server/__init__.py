"""Running the model on another computer, through an OpenAI-compatible endpoint."""
