import csv
import io
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.exports import subject
from bornagain.exports.subject import Subject
from bornagain.model.features import Domain, Feature
from bornagain.study.formats import ENDINGS, FORMATS
from bornagain.study.report.contents import ReportContents
from bornagain.study.report.page import report_html
from bornagain.text.conditions import one_line
from tests.exports import trees
from tests.exports.trees import HOSTILE, build

OF_TREES = [ending for ending in ENDINGS if ending not in (".forest", ".png", ".pdf")]


def export(ending, tree, source="", **known):
    if ending == ".html":
        return report_html(ReportContents(Subject(tree, **known), source=source))
    return FORMATS[ending].text(Subject(tree, **known))


def svg_texts(source):
    return [element.text for element in ElementTree.fromstring(source).findall(".//{*}text")]


def table(source):
    return list(csv.DictReader(io.StringIO(source.removeprefix("\ufeff"), newline="")))


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data if self.tags[-1:] != ["script"] else ""


@pytest.mark.parametrize("ending", OF_TREES)
def test_every_format_states_the_guarantee(tmp_path, ending):
    _, X, _, tree = trees.iris()
    path = tmp_path / f"tree{ending.upper()}"
    bornagain.prune(tree, X).save(path)
    assert "Identical on the data" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("ending", [".html", ".txt", ".csv", ".svg", ".dot", ".py", ".sql"])
def test_every_format_states_the_region_exactly(ending):
    tree = build(trees.MIXED, (0, 1.5, False, 0, 1), within={"weight": (1.23456789, None)})
    assert "weight ≥ 1.23456789" in export(ending, tree, rows=np.array([[1.0, 5, 0, 0, 0, 0]] * 2))


@pytest.mark.parametrize("ending", OF_TREES)
@pytest.mark.parametrize("depth", [0, 2500])
def test_a_single_leaf_and_thousands_of_levels_can_be_exported(ending, depth):
    assert "Not verified" in export(ending, trees.staircase(depth, zigzag=True))


@pytest.mark.parametrize(
    "within",
    [None, {"length": 1e9, "island": None}, {"weight": None, "size": ["S", "L"], "visits": (0, 1)}],
)
@pytest.mark.parametrize("seed", range(3))
def test_the_report_draws_a_slice_inside_any_region(seed, within):
    tree = trees.random_tree(seed, within)
    rows = trees.probes(tree) if seed else None
    source = export(".html", tree, forest=subject.as_forest(tree), rows=rows)
    assert "never differ" in source and not re.search(r'="[^"]*\bnan\b', source)
    assert 'fill-opacity="0.36"' in source.partition("<figcaption>The tree")[2]


def test_json_is_the_saved_form(tmp_path):
    model, X, _, tree = trees.iris()
    tree.save(tmp_path / "tree.json")
    assert (bornagain.load_tree(tmp_path / "tree.json").predict(X) == model.predict(X)).all()


def test_a_refusal_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "kept.tree"
    path.write_text("before")
    with pytest.raises(BornAgainError, match="categories"):
        trees.hostile().save(path)
    assert path.read_text() == "before"


def test_saving_names_what_is_wrong(tmp_path):
    model, X, y, tree = trees.iris()
    other = RandomForestClassifier(1, max_depth=1, random_state=0).fit(X, y)
    for name, known, cause in [
        ("tree.gif", {}, r"Use one of \.html"),
        ("absent/tree.txt", {}, "Cannot write"),
        ("tree.forest", {}, "forest="),
        ("tree.csv", {"labels": y}, "each row"),
        ("tree.csv", {"data": X, "labels": ["rose"] * 150}, "'rose' in row 1"),
        ("tree.html", {"forest": other}, "not made from this forest"),
    ]:
        with pytest.raises(BornAgainError, match=cause):
            tree.save(tmp_path / name, **known)
    with pytest.raises(BornAgainError, match="other features"):
        trees.hostile().save(tmp_path / "tree.html", forest=model)


def test_a_format_knows_beforehand_whether_it_refuses(monkeypatch):
    monkeypatch.setattr(subject, "MOST_LEAVES", 3)
    large = Subject(trees.balanced(2))
    refused = {ending for ending in FORMATS if FORMATS[ending].refusal(large)}
    assert refused == {".txt", ".csv", ".py", ".sql", ".forest"}
    for ending in refused:
        with pytest.raises(BornAgainError, match=re.escape(FORMATS[ending].refusal(large))):
            FORMATS[ending].text(large)


def test_rules_count_rows_and_purity_from_the_true_labels(tmp_path):
    tree = build(Domain((Feature("x"),)), (0, 1.5, False, 0, (0, 7.5, False, 1, 0)))
    known = {"data": [[1.1], [2.2], [3], [4], [5]], "labels": ["no", "yes", "yes", "no", "yes"]}
    for ending in (".csv", ".txt"):
        tree.save(tmp_path / f"rules{ending}", **known)
    lines = table((tmp_path / "rules.csv").read_text(encoding="utf-8"))
    assert [list(line.values())[1:5] for line in lines] == [
        ["if 1.5 < x ≤ 7.5", "yes", "4", "0.75"],
        ["if x ≤ 1.5", "no", "1", "1.0"],
        ["if x > 7.5", "no", "0", ""],
    ]
    first = "Leaf 1 (4 rows, 75% truly of this class)\n  if   1.5 < x ≤ 7.5\n  then yes\n"
    assert first in (tmp_path / "rules.txt").read_text(encoding="utf-8")


def test_a_blank_label_leaves_out_only_its_row(tmp_path):
    tree = build(Domain((Feature("x"),)), (0, 1.5, False, 0, 1))
    tree.save(tmp_path / "rules.csv", data=[[1], [2], [3], [4]], labels=["no", "no", None, "yes"])
    first = table((tmp_path / "rules.csv").read_text(encoding="utf-8"))[0]
    assert (first["rows"], first["purity"]) == ("2", "0.5")


def test_a_tree_without_names_is_written_in_those_of_the_data(tmp_path):
    tree = build(Domain((Feature("feature 0"),), named=False), (0, 1.5, False, 0, 1))
    for ending in ("sql", "json"):
        tree.save(tmp_path / f"t.{ending}", data={"net income": [1.0, 2.0]})
    assert '"net income"' in (tmp_path / "t.sql").read_text(encoding="utf-8")
    assert bornagain.load_tree(tmp_path / "t.json").feature_names == ("feature 0",)


def test_without_true_labels_no_purity_is_claimed():
    lines = table(export(".csv", trees.iris()[3]))
    assert sum(int(line["rows"]) for line in lines) == 150
    assert {line["purity"] for line in lines} == {""}


def test_names_stay_text_in_csv():
    lines = table(export(".csv", trees.hostile()))
    assert {line["class"] for line in lines} == {*HOSTILE, "'=1+1"} - {"=1+1"}
    assert all(name in lines[0]["conditions"] for name in HOSTILE)
    assert not any(cell.startswith(tuple("=+-@")) for line in lines for cell in line.values())


def test_names_cannot_start_a_line_of_the_rules():
    text = export(".txt", trees.hostile())
    assert "  then one\\nraise SystemExit\\r\\u2028two" in text.splitlines()
    assert not any(line.startswith(("raise", "two")) for line in text.splitlines())


def test_names_stay_text_in_svg():
    source = export(".svg", trees.hostile())
    assert set(map(one_line, HOSTILE)) <= set(svg_texts(source))
    assert set(Page(source).tags) == {"svg", "g", "rect", "text", "path"}


def test_names_stay_text_in_dot():
    source = export(".dot", trees.hostile())
    outside_quotes = re.sub(r'"(?:[^"\\]|\\.)*"', "", source)
    assert not re.search(r"""["'<&\\]|script|raise|DROP""", outside_quotes)
    assert outside_quotes.count("->") == len(trees.hostile().nodes) - 1


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not on PATH")
def test_graphviz_draws_the_names_literally():
    source = export(".dot", trees.hostile()).encode()
    drawn = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True)
    assert set(map(one_line, HOSTILE)) <= set(svg_texts(drawn.stdout))


def test_names_stay_text_in_html_and_notebooks():
    tree = trees.hostile()
    for source in (export(".html", tree, source=HOSTILE[1]), tree._repr_mimebundle_()["text/html"]):
        page = Page(source)
        assert page.tags.count("script") == 1 and "img" not in page.tags
        assert "<!--" not in source
        assert all(one_line(name) in page.text for name in HOSTILE)


def test_the_report_says_what_was_converted_and_how_it_was_checked(tmp_path):
    model, X, y, tree = trees.iris()
    tree.save(tmp_path / "report.html", forest=model, data=X, labels=y)
    text = Page((tmp_path / "report.html").read_text(encoding="utf-8")).text
    accuracy = f"{model.score(X, y):.1%}"
    for words in ("A forest of 5 trees", "This is a proof", accuracy, "never differ", "150 rows"):
        assert words in text
    assert "Test accuracy" not in text


def test_the_report_hatches_where_an_unproven_tree_differs():
    model, _, _, tree = trees.iris()
    stump = build(tree.domain, (2, 2.5, False, 0, 1), tree.classes)
    text = Page(export(".html", stump, forest=bornagain.load_forest(model))).text
    assert "Hatching marks" in text and "There is no proof" in text and "Identical" not in text
