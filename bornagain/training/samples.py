"""The sample data sets, each with settings for its forest."""

from dataclasses import dataclass
from functools import cache

import pandas as pd

from bornagain.model.features import list_some
from bornagain.readers.tables import read_table_file
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import SAMPLE_DATA
from bornagain.training.forests import TrainSettings

_UCI = "UCI Machine Learning Repository, CC BY 4.0."
_LOAN_FEATURES = (
    "credit score",
    "income (thousands)",
    "loan (thousands)",
    "debt to income (%)",
    "late payments",
    "years in job",
    "employment",
    "home",
    "purpose",
    "term (months)",
)


@dataclass(frozen=True)
class Sample:
    """`key` names its file, and is what `load_sample` takes.

    The forest converts exactly and at once, unless it is `large`. Then it is there for its rules.
    """

    key: str
    name: str
    description: str
    credit: str
    preset: TrainSettings
    large: bool = False

    def load(self) -> pd.DataFrame:
        return _table(self.key).copy()


@cache
def _table(key: str) -> pd.DataFrame:
    return read_table_file(SAMPLE_DATA / f"{key}.csv").frame


SAMPLES = (
    Sample(
        "penguins",
        "Palmer penguins",
        "Which of three species is a penguin, given its island and its measurements?",
        "Kristen Gorman and Palmer Station LTER, published by Horst, Hill and Gorman. CC0. "
        "Two penguins that were never measured are left out.",
        TrainSettings("species", ("island", "bill length (mm)", "flipper length (mm)"), seed=2),
    ),
    Sample(
        "credit",
        "German credit",
        "Is a bank's loan a good or a bad risk, given the applicant's accounts and history?",
        f"Hans Hofmann, Statlog (German Credit Data). {_UCI}",
        TrainSettings(
            "credit risk",
            (
                "checking account",
                "duration (months)",
                "credit history",
                "amount (DM)",
                "age (years)",
            ),
            seed=7,
            bins=10,
        ),
    ),
    Sample(
        "loans",
        "Loans (a large forest)",
        "Approve or decline a loan, given the applicant's credit score, income and debts?",
        "Made-up data, generated for this project. MIT licence.",
        TrainSettings("decision", _LOAN_FEATURES, n_trees=100, max_depth=5),
        large=True,
    ),
    Sample(
        "picnic",
        "Picnic weather (2D toy)",
        "Picnic or stay in, given temperature and wind? Two features, so one picture shows it all.",
        "Made-up data, generated for this project. MIT licence.",
        TrainSettings("plan", ("temperature (°C)", "wind (km/h)")),
    ),
    Sample(
        "iris",
        "Iris flowers",
        "Which of three species is an iris, given the size of its petals and sepals?",
        f"R. A. Fisher, from scikit-learn's copy. {_UCI}",
        TrainSettings(
            "species",
            ("sepal length (cm)", "sepal width (cm)", "petal length (cm)", "petal width (cm)"),
        ),
    ),
    Sample(
        "wine",
        "Wine",
        "Which of three cultivars is an Italian wine made from, given its chemistry?",
        f"M. Forina and others, from scikit-learn's copy. {_UCI}",
        TrainSettings("cultivar", ("alcohol", "flavanoids", "color intensity", "proline"), bins=10),
    ),
    Sample(
        "breast-cancer",
        "Breast cancer",
        "Is a tumour benign or malignant, given the shape of its cells' nuclei?",
        f"Wolberg, Street and Mangasarian, from scikit-learn's copy. {_UCI}",
        TrainSettings(
            "diagnosis",
            ("worst radius", "worst texture", "worst concave points", "worst smoothness"),
            seed=1,
            bins=10,
        ),
    ),
)


def load_sample(key: str) -> pd.DataFrame:
    """A sample of the app: penguins, credit, loans, picnic, iris, wine or breast-cancer."""
    for sample in SAMPLES:
        if sample.key == key:
            return sample.load()
    raise BornAgainError(
        f"There is no sample {key!r}. Choose from {list_some(each.key for each in SAMPLES)}."
    )
