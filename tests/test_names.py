import re
from collections import Counter
from pathlib import Path

import bornagain


def test_no_class_name_is_used_twice():
    sources = (path.read_text("utf-8") for path in Path(bornagain.__file__).parent.rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class (\w+)", text))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
