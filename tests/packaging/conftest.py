"""packaging/ is no package, so its folders go on the path as they do for its own scripts."""

import sys
from pathlib import Path

PACKAGING = Path(__file__).parents[2] / "packaging"
sys.path += [str(PACKAGING), str(PACKAGING / "frozen")]
