"""Looking for words in the bytes on disk."""

import zipfile


def holding(folder, *words):
    """The names of the files under the folder that hold any of the words, in any case."""
    found = []
    for path in (path for path in folder.rglob("*") if path.is_file()):
        content = path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as zipped:
                content = b"".join(map(zipped.read, zipped.namelist()))
        if any(word.lower().encode() in content.lower() for word in words):
            found.append(path.name)
    return found
