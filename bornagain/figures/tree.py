"""What a picture of a tree says, whether the viewer, Graphviz or the SVG export draws it."""

import hashlib
import heapq
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np

from bornagain.figures.labels import shortened
from bornagain.figures.palette import NEUTRAL, class_colours, tint
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.outputs import is_regressor
from bornagain.model.pruning import fates
from bornagain.model.region import Region
from bornagain.model.tree import Grade, Tree
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import Wording, label_text, one_line
from bornagain.text.guarantee import region_notes
from bornagain.text.leaves import GRADE_MEANINGS, figure_meaning, figures, grade_names, shows_grades

VIEWER_LEAVES = 5000

_LONGEST_TITLE = 26
_LONGEST_TEST = 40
_LONGEST_CATEGORY = 16
_GRADE_LABELS: dict[str, str] = {
    Grade.PROVEN: "✓ proven",
    Grade.CLEAR: "clear",
    Grade.CLOSE_CALL: "close call",
}


@dataclass(frozen=True, eq=False, repr=False)
class MemberTree(Tree):
    """A tree of a forest, for drawing. Its leaves hold `scores`, which count as `vote` says."""

    scores: np.ndarray | None = None
    vote: str = "hard"

    @property
    def guarantee(self) -> str:
        return "One tree of the forest"


def member_tree(forest: Forest, index: int) -> Tree:
    """One of a forest's trees, each leaf labelled with the class that it favours."""
    member, region = forest.members[index], Region.whole(forest.domain)
    nodes, kept = member.nodes.bypass(*member.nodes.reaches(region))
    scores = np.where(nodes.is_leaf[:, None], member.scores[kept], 0.0)
    shown = slice(int(is_regressor(forest)), None)
    scores, classes = scores[:, shown], forest.scored[shown]
    labels = np.where(nodes.is_leaf, scores.argmax(axis=1), -1).astype(np.int32)
    return MemberTree(nodes, labels, classes, region, Claim(), scores=scores, vote=forest.vote)


class Card(msgspec.Struct, omit_defaults=True):
    """One node as drawn. `parent` is a position among the cards, which are in preorder.

    `title` and `detail` are a split's feature and test, or a leaf's class and a note. `condition`
    is all that is known here about the feature that the parent tests. A split without children
    stands for `leaves` leaves that did not fit into the drawing. `fate` is what pruning does to it.
    A leaf's `figure` is its probability or mean. It has a `grade` unless the tree is identical.

    The viewer shows `short_title` and `short_detail` where there are such. No two of those read
    alike unless the whole texts do, and only names and lists lose anything.
    """

    node: int
    parent: int
    title: str
    detail: str = ""
    condition: str = ""
    leaves: int = 1
    colour: str = NEUTRAL
    mix: list[tuple[int, float]] = []  # class index and amount, for the amounts above zero
    rows: int | None = None
    fate: str = ""
    figure: str = ""
    grade: str = ""
    short_title: str = ""
    short_detail: str = ""
    continued: str = ""  # where the children of a split are, if they are drawn apart from it

    @property
    def removed(self) -> bool:
        return self.fate == "removed"

    @property
    def fill(self) -> str:
        """A leaf's background in a still picture. A close call is paler."""
        return tint(self.colour, 0.05 if self.grade == Grade.CLOSE_CALL else 0.26)

    def lines(self, has_children: bool) -> list[str]:
        """The card's text in a still picture."""
        title = f"{self.title} ({self.figure})" if self.figure else self.title
        below = "" if has_children or self.leaves == 1 else f"+ {self.leaves:,} leaves"
        below = self.continued or below
        lines = title, self.detail, _GRADE_LABELS.get(self.grade), below
        return [one_line(line) for line in lines if line]


class Drawing(msgspec.Struct):
    """`identity` tells trees apart. `mix_of` says what the cards' `mix` counts.

    `grades` has, for each grade that is drawn, its label on a card and its meaning. A leaf that was
    not graded has no label. `figure_meaning` says what the leaves' figures are, if they have any.
    """

    identity: str
    cards: list[Card]
    classes: list[str]
    colours: list[str]
    mix_of: str
    notes: list[str]
    grades: dict[str, tuple[str, str]]
    figure_meaning: str
    highlight: int | None

    def children(self) -> list[list[int]]:
        """For each card, the positions of its "yes" and "no" cards, or none."""
        children: list[list[int]] = [[] for _ in self.cards]
        for position, card in enumerate(self.cards[1:], 1):
            children[card.parent].append(position)
        return children

    def remarks(self) -> list[str]:
        """What a still picture has to say besides its cards."""
        marks = [f"{label or name}: {words}" for name, (label, words) in self.grades.items()]
        marks += [f"The figure in brackets is {self.figure_meaning}."] * bool(self.figure_meaning)
        dashes = ["Dashed: removed by pruning."] * any(card.removed for card in self.cards)
        return [*map(one_line, self.notes + marks + dashes)]


def draw(
    tree: Tree,
    wording: Wording | None = None,
    *,
    highlight: int | None = None,
    removed: np.ndarray | None = None,
    most_leaves: int = VIEWER_LEAVES,
    graded: bool = True,
) -> Drawing:
    """The top of a tree, up to `most_leaves` ends, and all of the path to `highlight`.

    `removed` marks the nodes that no row reaches, to show what pruning does. Unless `graded`,
    nothing is said about how well the leaves follow a model, as for a tree in a lesson.
    """
    opened = _opened(tree, most_leaves, highlight)
    shown = np.unique([0, *(opened + 1), *tree.nodes.right[opened]])
    wording = (wording or Wording(tree.domain)).exact_at(tree.region).for_nodes(tree.nodes, shown)
    cards = _cards(tree, shown, wording)
    mix_of = _fill_mix(tree, cards, shown)
    if isinstance(tree, MemberTree):
        mix_of = _fill_scores(tree, cards) or mix_of
    _shorten_titles(cards, wording)
    _number_lists(cards)
    fate = None if removed is None else fates(tree, removed)
    texts = figures(tree, shown[tree.nodes.is_leaf[shown]].tolist())
    grades = grade_names(tree) if graded and shows_grades(tree) else None
    for card in cards:
        card.fate = "" if fate is None else str(fate[card.node])
        card.figure, card.grade = texts.get(card.node, ""), grades[card.node] if grades else ""
    drawn = {card.grade for card in cards}
    return Drawing(
        _identity(tree),
        cards,
        [label_text(label) for label in tree.classes],
        class_colours(len(tree.classes)),
        mix_of,
        _notes(tree, wording, int(tree.nodes.is_leaf[shown].sum()), graded),
        {
            str(name): (_GRADE_LABELS.get(name, ""), words)
            for name, words in GRADE_MEANINGS.items()
            if name in drawn
        },
        figure_meaning(tree) if texts else "",
        None if highlight is None else int(highlight),
    )


def _opened(tree: Tree, most_leaves: int, highlight: int | None) -> np.ndarray:
    """The splits whose children are drawn: those with most rows first, then the shallowest."""
    nodes = tree.nodes
    if tree.n_leaves <= most_leaves:
        return np.flatnonzero(~nodes.is_leaf)
    opened: list[int] = []
    waiting = [(0, 0, 0)]
    while len(opened) + 1 < most_leaves:
        _, depth, node = heapq.heappop(waiting)
        opened.append(node)
        for child in (node + 1, int(nodes.right[node])):
            if not nodes.is_leaf[child]:
                rows = 0 if tree.counts is None else int(tree.counts[child].sum())
                heapq.heappush(waiting, (-rows, depth + 1, child))
    return np.array(opened + ([] if highlight is None else nodes.path(highlight)[:-1]), int)


def _cards(tree: Tree, shown: np.ndarray, wording: Wording) -> list[Card]:
    nodes, colours = tree.nodes, class_colours(len(tree.classes))
    parents = np.searchsorted(shown, nodes.parent[shown]).tolist()
    leaves = ((nodes.end[shown] - shown + 1) // 2).tolist()
    reached = {0: (tree.region.spans, "")}
    cards = []

    @cache
    def short_names(index: int) -> list[str]:
        return shortened(wording.categories(index), _LONGEST_CATEGORY)

    for node, parent, n_leaves in zip(shown.tolist(), parents, leaves, strict=True):
        spans, condition = reached.pop(node)
        card = Card(node, parent if node else -1, "", condition=condition, leaves=n_leaves)
        cards.append(card)
        if n_leaves == 1:
            label = tree.labels[node]
            card.title, card.colour = label_text(tree.classes[label]), colours[label]
            continue
        index = int(nodes.feature[node])
        # Below a test that turned the missing value away, there is no need to mention it.
        split = nodes.test(node, tree.domain)
        split = split._replace(missing_left=split.missing_left and spans[index].missing)
        card.title, card.detail = wording.test_parts(index, split)
        if len(card.detail) > _LONGEST_TEST and tree.domain.features[index].categories:
            card.short_detail = wording.brief_test(index, split, short_names(index))
        sides = split.sides(spans[index])
        for child, span in zip((node + 1, int(nodes.right[node])), sides, strict=True):
            narrowed = (*spans[:index], span, *spans[index + 1 :])
            reached[child] = narrowed, wording.condition(index, span)
    return cards


def _shorten_titles(cards: list[Card], wording: Wording) -> None:
    titles = list(dict.fromkeys(card.title for card in cards))
    if max(map(len, titles)) > _LONGEST_TITLE:  # nor may one read as a feature that is not drawn
        titles = list(dict.fromkeys([*titles, *wording.names]))
        short = dict(zip(titles, shortened(titles, _LONGEST_TITLE), strict=True))
        for card in cards:
            card.short_title = "" if short[card.title] == card.title else short[card.title]


def _number_lists(cards: list[Card]) -> None:
    """Number the lists of categories that differ only in what was left out."""
    alike: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for card in cards:
        numbers = alike[card.title, card.short_detail or card.detail]
        numbers.setdefault(card.detail, len(numbers) + 1)
    for card in cards:
        if card.short_detail and len(numbers := alike[card.title, card.short_detail]) > 1:
            card.short_detail += f" (list {numbers[card.detail]})"


def _fill_mix(tree: Tree, cards: list[Card], shown: np.ndarray) -> str:
    """Give each card its rows by class or, without rows, its leaves by class."""
    if tree.counts is not None:
        amounts = tree.counts[shown]
    else:
        by_class = (np.flatnonzero(tree.labels == label) for label in range(len(tree.classes)))
        ends = tree.nodes.end[shown]
        amounts = np.column_stack([a.searchsorted(ends) - a.searchsorted(shown) for a in by_class])
    colours = class_colours(len(tree.classes))
    for card, row in zip(cards, amounts.tolist(), strict=True):
        card.mix = [(label, amount) for label, amount in enumerate(row) if amount]
        if card.leaves > 1 and card.mix:
            card.colour = colours[row.index(max(row))]
        if tree.counts is not None:
            card.rows = sum(row)
            if card.leaves == 1:
                card.detail = counted(card.rows, "row") if card.rows else "no rows"
    return "leaves" if tree.counts is None else "rows"


def _fill_scores(tree: MemberTree, cards: list[Card]) -> str | None:
    """Put what a member's leaves add to the vote on their cards."""
    assert tree.scores is not None
    scored = np.flatnonzero(tree.scores.any(axis=0))
    for card in cards:
        if card.leaves > 1 or tree.vote == "hard":
            continue
        scores = tree.scores[card.node]
        if tree.vote == "soft":
            card.detail = f"{percent(scores.max() / (scores.sum() or 1))} of its vote"
        elif len(scored) != 1 and len(tree.classes) > 1:
            card.detail = f"{scores.max():+.3g}"
        elif len(tree.classes) == 1:  # a regressor's
            card.title = f"{scores[0]:.4g}"
        else:  # a boosted tree that raises or lowers the score of one class
            card.title = f"{scores[scored[0]]:+.3g}"
            card.detail = f"for {label_text(tree.classes[scored[0]])}"
            if len(scores) > 2 and scores[scored[0]] <= 0:
                card.colour = NEUTRAL
    if tree.vote == "boosted" and len(scored) == 1 and len(tree.classes) > 2:
        for card in cards:  # a leaf that lowers one class favours none of the others
            card.mix = []
            card.colour = card.colour if card.leaves == 1 else NEUTRAL
        return "nothing"
    return None


def _notes(tree: Tree, wording: Wording, n_shown: int, graded: bool) -> list[str]:
    notes = region_notes(tree, wording)
    lacks_estimates = tree.outputs is None and not tree.is_graded
    if graded and lacks_estimates and tree.claim.status is Status.APPROXIMATE:
        notes.append("This tree holds no probabilities or estimates. Convert again to get them.")
    if n_shown < tree.n_leaves:
        notes.append(
            f"Too large to draw whole: {tree.n_leaves - n_shown:,} of its {tree.n_leaves:,} "
            "leaves are left out."
        )
    return notes


def _identity(tree: Tree) -> str:
    digest = hashlib.blake2b(repr((tree.feature_names, tree.nodes.codes)).encode(), digest_size=8)
    for array in (tree.nodes.feature, tree.nodes.threshold, tree.labels):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
