"""The new system of the docs, as a module, so that the contract tests prove the example."""

import re
from pathlib import Path

_PAGE = (Path(__file__).parents[2] / "docs/guides/research.md").read_text()
exec(re.search(r"```python surprise.py\n(.*?)```", _PAGE, re.DOTALL)[1])
