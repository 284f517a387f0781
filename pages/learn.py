"""Learn: the paper and what lies beyond it, on a forest small enough to draw."""

import streamlit as st

from bornagain.ui.learn import (
    cells,
    game,
    hardness,
    heuristic,
    objectives,
    pruning,
    rules,
    search,
    votes,
)
from bornagain.ui.learn.frame import CITATION, figure_height, show_headline, show_navigation
from bornagain.ui.learn.place import LessonPosition
from bornagain.ui.learn.slide import Slide
from bornagain.ui.shell import start_page

SLIDES = {
    (1, 1): ("A tree cuts the plane into regions", votes.show_trees),
    (1, 2): ("A forest is a vote", votes.show_vote),
    (2, 1): ("Hyperplanes, cells and regions", cells.show_grid),
    (2, 2): ("Cells and regions multiply", cells.show_growth),
    (3, 1): ("The dynamic program finds the least depth", search.show_search),
    (4, 1): ("Your turn: build an identical tree", game.show_game),
    (5, 1): ("Least depth or fewest leaves?", objectives.show_objectives),
    (6, 1): ("Some regions hold no data", pruning.show_empty_leaves),
    (6, 2): ("Pruning keeps only the rows' answers", pruning.show_loss),
    (7, 1): ("The heuristic samples, cuts and proves", heuristic.show_heuristic),
    (7, 2): ("Why the problem is NP-hard", hardness.show_reduction),
    (7, 3): ("The work grows with the number of features", hardness.show_effort),
    (8, 1): ("Beyond the paper: proven rules", rules.show_rules),
    (8, 2): ("A rule is proven piece by piece", rules.show_proof),
}

workspace = start_page(__file__)
place = LessonPosition.current()
headline, show_slide = SLIDES[place.step, place.part]

slide = Slide(place.example, figure_height(), workspace.jobs)
show_navigation(place)
show_headline(place, headline)
with st.container(key=f"slide-{place.step}-{place.part}"):
    show_slide(slide)
st.caption(CITATION)
