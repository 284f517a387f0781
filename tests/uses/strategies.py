"""One whole use of the library as plain values, and the strategy that draws one."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib.util import find_spec
from random import Random

from hypothesis import strategies as st
from sklearn.preprocessing import StandardScaler

NUMBERS = ("float", "cents", "integer", "large integer", "float32", "counts", "boolean")
CATEGORIES = ("text", "object", "category", "ordered", "numbered category", "code")

# The values of a column of categories. They are in no sorted order, on purpose.
SPELLINGS = {
    "plain": ["Rye", "Ayr", "Ely"],
    "two": ["rent", "own"],
    "spaces": ["New York", "Ayr", "St Ives", "Ely"],
    "padded": [" Male", " Female", "other "],
    "digits": ["10", "2", "03"],
    "accents": ["Zürich", "Åre", "東京"],
    "quotes": ["O'Hare", "50%", "a_b"],
    "like missing": ["None", "NA", "some"],
    "cases": ["a", "A", "b"],
}
CODES = [7, 1, 3, 2]
NAMES = {
    "plain": ["age", "town", "pay", "plan"],
    "spaces": ["home town", "net pay", "loan size", "x y"],
    "prefixes": ["loan", "loan_amount", "loan_amount_2", "lo"],
    "keywords": ["order", "größe", "it's", "class"],
    "integers": [7, 30, 1, 0],
}
LABELS = {
    "0 and 1": [0, 1],
    "1 and 2": [1, 2],
    "-1 and 1": [-1, 1],
    "booleans": [False, True],
    "floats": [0.0, 1.0],
    "words": ["stay", "leave"],
    "digits": ["1", "0"],
    "three numbers": [0, 1, 2],
    "three words": ["low", "mid", "high"],
    "amounts": None,  # a regressor
}
SCORERS = (
    *("balanced_accuracy", "accuracy", "f1", "f1_macro", "f1_weighted", "f1_micro", "precision"),
    *("recall_macro", "jaccard", "matthews_corrcoef", "average_precision", "roc_auc"),
    *("f1 of the first class", "f1 of the second class", "a function"),
)

# Each library's module, and whether it takes missing values and categories by itself.
LIBRARIES = {
    "random forest": ("sklearn", True, False),
    "extra trees": ("sklearn", True, False),
    "decision tree": ("sklearn", True, False),
    "bagging": ("sklearn", True, False),
    "adaboost": ("sklearn", False, False),
    "gradient boosting": ("sklearn", False, False),
    "histogram boosting": ("sklearn", True, True),
    "xgboost": ("xgboost", True, True),
    "lightgbm": ("lightgbm", True, True),
    "catboost": ("catboost", True, True),
    "balanced forest": ("imblearn", False, False),
}
BOOSTERS = ("xgboost", "lightgbm", "catboost")
ENCODERS = ("one-hot", "one-hot, strict", "one-hot, drop", "one-hot, rare", "ordinal", "target")
CONTRIBUTED = ("contrib ordinal", "contrib target", "contrib count", "contrib one-hot")
DUMMIES = ("dummies", "dummies, drop", "dummies, missing")
SCALERS = ("standard", "min-max", "robust", "arcsinh", "quantile", "power", "bins")


@dataclass(frozen=True)
class Column:
    kind: str = "float"
    spelling: str = "plain"
    gaps: str = ""  # "NaN" or "None"


@dataclass(frozen=True)
class Use:
    """The defaults are the plainest choices, so that a failure is told by what differs."""

    columns: tuple[Column, ...] = (Column(),)
    names: str = "plain"
    labels: str = "0 and 1"
    library: str = "random forest"
    encoder: str = "one-hot"
    scaler: str = ""
    imputer: bool = False
    wrapper: str = ""
    scorer: str = SCORERS[0]
    cut: str = ""
    source: str = "object"
    data: bool = True
    rows: str = "pandas"
    method: str = "auto"
    locked: bool = False
    new_library: str = ""  # of the second version, if it is another
    seed: int = 0

    def to_json(self) -> str:
        def chosen(value):
            plain = asdict(type(value)())
            return {name: each for name, each in asdict(value).items() if each != plain[name]}

        return json.dumps(chosen(self) | {"columns": [chosen(each) for each in self.columns]})

    @classmethod
    def from_json(cls, text: str) -> "Use":
        fields = json.loads(text)
        return cls(**fields | {"columns": tuple(Column(**each) for each in fields["columns"])})


@cache
def scikit_takes_polars():
    """Older versions of scikit-learn do not see the column names of newer polars tables."""
    if not _installed("polars"):
        return False
    import polars

    return hasattr(StandardScaler().fit(polars.DataFrame({"a": [1.0]})), "feature_names_in_")


def _installed(module):
    return find_spec(module) is not None


def uses():
    return st.randoms(use_true_random=False).map(random_use)


def seeded_uses(count):
    """The same uses on every run. Those of `uses` change with the constants in the source."""
    return st.sampled_from(range(count)).map(lambda seed: random_use(Random(seed)))


def random_use(random):
    """Mostly uses that the model's own library accepts. An option that is repeated is likelier."""

    def pick(*options):
        return random.choice(options)

    libraries = [name for name in (*LIBRARIES, *BOOSTERS * 2) if _installed(LIBRARIES[name][0])]
    library = pick(*libraries)
    _, takes_gaps, takes_categories = LIBRARIES[library]
    polars = ["polars"] * scikit_takes_polars()
    rows = pick("pandas", "pandas", "pandas", "reordered", *polars, "array", "sparse")
    if rows == "sparse" and library == "histogram boosting":
        rows = "array"
    unnamed = rows in ("array", "sparse")

    encoders = [*ENCODERS, *["native"] * 9 * takes_categories]
    if rows == "polars" and library in ("lightgbm", "catboost"):
        encoders = [*ENCODERS]
    if rows != "polars":
        encoders += [*DUMMIES, *CONTRIBUTED * _installed("category_encoders")]
    encoder = pick(*encoders)
    bare = encoder in ("native", *DUMMIES) or rows == "sparse"
    scaler = "" if bare else pick(*[""] * 7, *SCALERS)
    imputer = not bare and pick(False, False, True)
    may_lack = imputer or (takes_gaps and scaler != "bins" and rows != "sparse")

    columns = []
    for _ in range(pick(1, 2, 2, 3, 3, 4)):
        kind = pick(*NUMBERS) if unnamed else pick(*NUMBERS, *CATEGORIES, "text")
        gaps = pick("", "", "NaN") if may_lack and kind != "boolean" else ""
        if gaps and kind == "object":
            gaps = pick("NaN", "None")
        if kind == "code" or (kind in CATEGORIES and (library, encoder) == ("catboost", "native")):
            gaps = ""
        spelled = kind in ("text", "object", "category", "ordered")
        columns.append(Column(kind, pick("plain", *SPELLINGS) if spelled else "plain", gaps))

    labels = pick(*LABELS)
    if library == "xgboost" and labels != "amounts":
        labels = pick("0 and 1", "0 and 1", "booleans", "three numbers")
    if library in ("adaboost", "balanced forest") and labels == "amounts":
        labels = "words"
    binary = len(LABELS[labels] or ()) == 2
    wrappers = ("fixed", "tuned", "tuned", "tuned", "sigmoid", "isotonic", "voting") * binary
    wrapper = pick(*[""] * 9, "search", "frozen", *wrappers)
    scorer = pick(*SCORERS) if wrapper == "tuned" else SCORERS[0]
    cuts = ("threshold", "threshold, first class", "threshold, second class", "bands") * binary
    cut = "bands" if labels == "amounts" else pick(*[""] * 8, *cuts)

    native_file = library in BOOSTERS and not (wrapper or scaler or imputer)
    native_file &= encoder in ("native", *DUMMIES) or all(c.kind in NUMBERS for c in columns)
    sources = ["joblib", "joblib", "pickle", "dict", "mlflow", *["skops"] * _installed("skops")]
    names = pick(*NAMES, "plain")
    return Use(
        columns=tuple(columns),
        names="plain" if names == "integers" and not (bare and rows == "pandas") else names,
        labels=labels,
        library=library,
        encoder=encoder,
        scaler=scaler,
        imputer=imputer,
        wrapper=wrapper,
        scorer=scorer,
        cut=cut,
        source=pick(*["object"] * 5, *sources, *["own binary", "own text"] * 4 * native_file),
        data=pick(True, True, False),
        rows=rows,
        method=pick("auto", "auto", "heuristic", "approximate"),
        locked=pick(False, True),
        new_library=pick("", pick(*libraries)),
        seed=random.randrange(1000),
    )
