"""The section of a report that says what its results were made from."""

from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.model.record import Provenance
from bornagain.text.guarantee import record_lines


def record_section(record: Provenance | None, of: str) -> Markup:
    if record is None:
        return Markup()
    template = templates(__name__).get_template("record.html")
    return Markup(template.render(lines=record_lines(record), of=of))
