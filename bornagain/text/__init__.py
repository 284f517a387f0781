"""The wording that several questions share: conditions, numbers, shares and guarantees."""
