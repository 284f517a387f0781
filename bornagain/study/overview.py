from bornagain.study.calls import curve_of_study  # noqa: F401
