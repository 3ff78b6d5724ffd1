"""The steps that turn the wheel into bundles. `packaging/build.py` runs them in order."""
