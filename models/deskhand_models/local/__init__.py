"""Running a GGUF in this process, on llama.cpp."""
