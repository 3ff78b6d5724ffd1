"""Work off the UI thread: data jobs, the model, and the garbage collection that suits them."""
