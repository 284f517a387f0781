"""A tree's PDF is made of pages that can be printed and read."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain.figures.pictures import PAGE_BREAK
from bornagain.figures.tree import draw, member_tree
from bornagain.figures.tree_pages import tree_pages
from tests.exports import trees

SIGNS = {"≤": np.less_equal, "<": np.less}


def grown(n_leaves):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((900, 3)).round(3), columns=["age", "income", "debt"])
    model = DecisionTreeClassifier(max_leaf_nodes=n_leaves, random_state=0)
    model.fit(X, rng.choice(["approve", "decline"], len(X)))
    return X, model, member_tree(bornagain.load_forest(model), 0)


def parts_of(pages):
    for page in pages.split(PAGE_BREAK):
        for part in ElementTree.fromstring(page).findall("{*}g[@class='part']"):
            yield page, part


def test_following_the_printed_parts_gives_the_models_class():
    X, model, tree = grown(150)
    parts = [
        [[text.text for text in card.findall("{*}text")] for card in cards]
        for _, part in parts_of(tree_pages(draw(tree)))
        for cards in [part.findall(".//{*}g[@class='node']")]
    ]
    assert len(parts) > 5

    def read(cards):
        """Cards are in preorder. A test becomes (name, sign, number, yes, no)."""
        title, *rest = next(cards)
        if title not in X:
            return title
        if found := re.fullmatch(r"see part (\d+)", rest[-1]):
            return read(iter(parts[int(found[1]) - 1]))
        return title, *rest[0].split(), read(cards), read(cards)

    root = read(iter(parts[0]))
    for (_, row), expected in zip(X.iterrows(), model.predict(X), strict=True):
        at = root
        while not isinstance(at, str):
            name, sign, number, yes, no = at
            at = yes if SIGNS[sign](row[name], float(number)) else no
        assert at == expected


@pytest.mark.parametrize("make", [lambda: grown(150)[2], lambda: trees.staircase(60, zigzag=True)])
def test_parts_are_readable_lie_within_the_page_and_do_not_overlap(make):
    taken = {}
    for page, part in parts_of(tree_pages(draw(make()))):
        x, y, scale = map(float, re.findall(r"[\d.]+", part.get("transform")))
        right, bottom = (
            x + scale * int(part[0].get("width")),
            y + scale * int(part[0].get("height")),
        )
        assert scale * 14 >= 8 and min(x, y) >= 28 and right <= 842 - 28 and bottom <= 595 - 28
        assert all(x >= a - 0.1 or y >= b - 0.1 for a, b in taken.setdefault(page, []))
        taken[page].append((right, bottom))
    assert len(taken) > 1


@pytest.mark.parametrize("depth", [2, 6])
def test_a_saved_pdf_has_a4_pages(tmp_path, depth):
    trees.balanced(depth).save(tmp_path / "tree.pdf")
    pages = PdfReader(io.BytesIO((tmp_path / "tree.pdf").read_bytes())).pages
    assert (len(pages) > 1) == (depth == 6)
    assert {(round(page.mediabox.width), round(page.mediabox.height)) for page in pages} == {
        (842, 595)
    }
    assert "Guarantee" in pages[0].extract_text()
