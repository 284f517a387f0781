"""Write the CSV files of this folder again. README.md says where the two arguments come from.

python sample_data/build.py penguins.csv germancredit.csv
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

PENGUIN_COLUMNS = {
    "island": "island",
    "bill_length_mm": "bill length (mm)",
    "bill_depth_mm": "bill depth (mm)",
    "flipper_length_mm": "flipper length (mm)",
    "body_mass_g": "body mass (g)",
    "sex": "sex",
    "year": "year",
    "species": "species",
}
CREDIT_COLUMNS = {
    "status_of_existing_checking_account": "checking account",
    "duration_in_month": "duration (months)",
    "credit_history": "credit history",
    "purpose": "purpose",
    "credit_amount": "amount (DM)",
    "savings_account_and_bonds": "savings",
    "present_employment_since": "employed for",
    "installment_rate_in_percentage_of_disposable_income": "instalment rate (1 to 4)",
    "other_debtors_or_guarantors": "other debtors",
    "present_residence_since": "time at address (1 to 4)",
    "property": "property",
    "age_in_years": "age (years)",
    "other_installment_plans": "other instalment plans",
    "housing": "housing",
    "number_of_existing_credits_at_this_bank": "credits at this bank",
    "job": "job",
    "number_of_people_being_liable_to_provide_maintenance_for": "dependants",
    "telephone": "telephone",
    "foreign_worker": "foreign worker",
    "creditability": "credit risk",
}
CREDIT_VALUES = {
    "... < 0 DM": "overdrawn",
    "0 <= ... < 200 DM": "under 200 DM",
    "... >= 200 DM / salary assignments for at least 1 year": "200 DM or more",
    "no checking account": "none",
    "no credits taken/ all credits paid back duly": "none or all repaid",
    "all credits at this bank paid back duly": "all repaid here",
    "existing credits paid back duly till now": "repaid so far",
    "delay in paying off in the past": "past delays",
    "critical account/ other credits existing (not at this bank)": "critical or other credits",
    "... < 100 DM": "under 100 DM",
    "100 <= ... < 500 DM": "100 to 499 DM",
    "500 <= ... < 1000 DM": "500 to 999 DM",
    "... >= 1000 DM": "1000 DM or more",
    "unknown/ no savings account": "none or unknown",
    "... < 1 year": "under 1 year",
    "1 <= ... < 4 years": "1 to 3 years",
    "4 <= ... < 7 years": "4 to 6 years",
    "... >= 7 years": "7 years or more",
    "building society savings agreement/ life insurance": "savings plan or insurance",
    "car or other, not in attribute Savings account/bonds": "car or other",
    "unknown / no property": "none or unknown",
    "unemployed/ unskilled - non-resident": "unemployed or non-resident",
    "unskilled - resident": "unskilled",
    "skilled employee / official": "skilled",
    "management/ self-employed/ highly qualified employee/ officer": "manager or self-employed",
    "yes, registered under the customers name": "yes",
}


def picnic() -> pd.DataFrame:
    """Made-up days: a picnic is on when it is mild and calm, give or take some whim."""
    generator = np.random.RandomState(0)
    temperature = generator.uniform(5, 38, 300).round(1)
    wind = generator.uniform(0, 40, 300).round(1)
    discomfort = ((temperature - 24) / 12) ** 2 + (wind / 28) ** 2 + generator.normal(0, 0.15, 300)
    plan = np.where(discomfort < 1, "picnic", "stay in")
    return pd.DataFrame({"temperature (°C)": temperature, "wind (km/h)": wind, "plan": plan})


def loans(n: int = 4000) -> pd.DataFrame:
    """Made-up applications: a lender weighs score, debt and history, and is not consistent."""
    random = np.random.RandomState(0)
    standing = random.normal(0, 1, n)
    kinds = ["salaried", "self-employed", "retired", "temporary", "unemployed"]
    employment = random.choice(kinds, n, p=[0.58, 0.15, 0.1, 0.11, 0.06])
    insecure = (employment == "temporary") + 2.0 * (employment == "unemployed")
    income = np.exp(random.normal(3.9 + 0.15 * standing - 0.3 * insecure, 0.4)).round()
    loan = np.exp(random.normal(2.4, 0.65, n)).round().clip(1)
    score = (690 + 55 * standing + random.normal(0, 30, n)).round().clip(300, 850)
    debt = (random.gamma(5, 5.5, n) - 3 * standing).round().clip(0, 90)
    late = random.poisson(np.exp(-0.9 - 0.8 * standing))
    years = random.exponential(6, n).round().clip(0, 40)
    years[np.isin(employment, ["retired", "unemployed"])] = np.nan
    home = random.choice(["rented", "mortgaged", "owned"], n, p=[0.42, 0.4, 0.18])
    purpose = random.choice(["car", "repairs", "other debts", "education", "business"], n)
    term = random.choice([12, 24, 36, 48, 60], n)
    risk = (
        (640 - score) / 28
        + np.maximum(debt - 30, 0) / 5
        + 0.7 * late
        + 1.1 * insecure
        + 2.5 * loan / income
        + 0.4 * (home == "rented")
        + 0.5 * (purpose == "business")
        + term / 100
        - np.nan_to_num(years).clip(0, 10) / 12
    )
    return pd.DataFrame(
        {
            "credit score": score,
            "income (thousands)": income,
            "loan (thousands)": loan,
            "debt to income (%)": debt,
            "late payments": late,
            "years in job": years,
            "employment": employment,
            "home": home,
            "purpose": purpose,
            "term (months)": term,
            "decision": np.where(risk + random.logistic(0, 0.7, n) > 2, "decline", "approve"),
        }
    )


def from_scikit_learn(bunch, target: str, labels=None) -> pd.DataFrame:
    frame = pd.DataFrame(bunch.data, columns=[n.replace("_", " ") for n in bunch.feature_names])
    return frame.assign(**{target: np.array(labels or bunch.target_names)[bunch.target]})


def renamed(path: str, columns: dict[str, str]) -> pd.DataFrame:
    return pd.read_csv(path)[list(columns)].rename(columns=columns)


def main(penguins: str, credit: str) -> None:
    cultivars = ["cultivar 1", "cultivar 2", "cultivar 3"]
    tables = {
        "penguins": renamed(penguins, PENGUIN_COLUMNS).dropna(subset="bill length (mm)"),
        "credit": renamed(credit, CREDIT_COLUMNS).replace(CREDIT_VALUES),
        "loans": loans(),
        "picnic": picnic(),
        "iris": from_scikit_learn(datasets.load_iris(), "species"),
        "wine": from_scikit_learn(datasets.load_wine(), "cultivar", cultivars),
        "breast-cancer": from_scikit_learn(datasets.load_breast_cancer(), "diagnosis"),
    }
    for key, frame in tables.items():
        path = Path(__file__).with_name(f"{key}.csv")
        frame.to_csv(path, index=False, float_format="%.12g", lineterminator="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
