import pytest

from cgsearch.errors import unknown

KEYS = ["space", "strategy", "score", "regressor", "knowledge", "seed", "time_limit", "workers", "Rainfall (mm a year)"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("scroe", "score"),
        ("SEED", "seed"),
        ("regresor", "regressor"),
        ("limit", "time_limit"),
        ("knw", "knowledge"),
        ("rainfall", KEYS[-1]),
    ],
)
def test_a_slip_or_a_part_of_a_name_gets_the_name(typed, meant):
    assert f"The nearest name is {meant!r}." in str(unknown("key", typed, KEYS))


@pytest.mark.parametrize("typed", ["alpha", "algorithm", "samples", "repeats", "source_file", "温度", ""])
@pytest.mark.parametrize("known", [KEYS[:1], KEYS, [*KEYS, *"abcdefgh"]])
def test_an_unrelated_name_gets_the_choices_and_no_guess(typed, known):
    message = str(unknown("key", typed, known))
    assert "nearest" not in message and message.endswith(f"Choose from: {', '.join(sorted(known))}.")
