from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from bornagain import audit
from bornagain.questions.audit.html import line_svg


@pytest.mark.parametrize(("n_wards", "n_bars"), [(3, 3), (12, 12), (30, 30), (50, 34)])
def test_each_bar_of_a_category_has_a_name_of_its_own(n_wards, n_bars):
    X = pd.DataFrame({"ward": [f"Outpatient department, ward {n}" for n in range(n_wards)]})
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier())
    model.fit(X, np.arange(n_wards) == n_wards - 1)
    picture = ElementTree.fromstring(line_svg(audit(model, ignores=["ward"], data=X)[0]))
    names = {"".join(tick.itertext()) for tick in picture.findall("{*}text[@class='tick']")}
    assert len(names) == n_bars and any(name.endswith(str(n_wards - 1)) for name in names)
    assert (f"({n_bars} of {n_wards})" in "".join(picture.itertext())) == (n_bars < n_wards)
