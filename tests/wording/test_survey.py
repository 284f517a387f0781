from bornagain.model.region import Region
from bornagain.model.shares import RowKind
from bornagain.questions.audit.findings import Affected, Relation
from bornagain.questions.audit.survey import ClaimSurvey
from bornagain.wording.audit import survey_cells, survey_text
from tests.questions.forests import DOMAIN


def test_a_feature_that_was_not_reached_shows_no_count():
    sizes = (400, 250, 0, 0, 0)
    affected = tuple({Relation.IGNORES: Affected(0, 0, size, RowKind.TEST)} for size in sizes)
    survey = ClaimSurvey(Region.whole(DOMAIN), "a", 400, affected)
    assert survey_cells(survey)["Matters"].tolist() == ["0", "0", "", "", ""]
    assert "Those left blank were not reached." in survey_text(survey)
