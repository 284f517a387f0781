"""Names that run from right to left are isolated for people, and left as they are for programs."""

import re

import pytest

from bornagain.model.features import Domain, Feature
from tests.exports.test_rules import leaves_as_rules
from tests.exports.trees import build

AGE, TOWN, HAIFA, YES, NO = "العمر", "עיר", "חיפה", "نعم", "לא"
ISOLATED = re.compile("\u2068[^\u2069]*\u2069")


def results():
    domain = Domain((Feature(AGE), Feature(TOWN, "categorical", (HAIFA, "Ayr")), Feature(YES)))
    shape = (0, 30.0, False, 0, (1, 0, False, 1, (2, 1.0, False, 0, 1)))
    tree = build(domain, shape, (NO, YES), {AGE: (18, 90)})
    return tree, leaves_as_rules(tree, 1)


def test_every_name_in_a_page_is_isolated(tmp_path):
    tree, rules = results()
    pages = [tree._repr_mimebundle_()["text/html"], rules._repr_html_(), rules[0]._repr_html_()]
    for result in (tree, rules):
        result.save(tmp_path / "report.html")
        pages.append((tmp_path / "report.html").read_text("utf-8"))
    for page in pages:
        shown = re.sub(r"<script.*?</script>", "", page, flags=re.DOTALL)
        assert AGE in shown
        assert not re.findall("[\u0590-\u06ff]+", ISOLATED.sub("", shown))


@pytest.mark.parametrize("ending", ["py", "sql", "json"])
def test_programs_get_no_isolates(tmp_path, ending):
    for result in results():
        result.save(path := tmp_path / f"saved.{ending}")
        text = path.read_text("utf-8")
        assert AGE in text and not ISOLATED.search(text)
