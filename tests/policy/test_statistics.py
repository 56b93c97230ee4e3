import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.statistics import mean, mean_of_sums, proportion


def test_wilson_interval_of_known_counts():
    assert str(proportion(81, 263)) == "0.308 (0.255 to 0.366)"
    assert f"{proportion(20, 20):.0%}" == "100% (84% to 100%)"


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_a_rate_lies_in_its_interval(successes, failures):
    rate = proportion(successes, successes + failures)
    assert 0 <= rate.low <= rate.value <= rate.high <= 1


def test_impossible_counts_are_refused():
    with pytest.raises(ValueError, match="3 successes in 2"):
        proportion(3, 2)


def test_few_samples_widen_a_mean_as_student_says():
    assert f"{mean([1, 2, 3]):.2f}" == "2.00 (-0.48 to 4.48)"
    assert f"{mean(range(21)):.2f}" == "10.00 (7.18 to 12.82)"


def test_too_few_samples_raise_nothing():
    assert str(mean([])) == str(proportion(0, 0)) == "n/a"
    assert mean([4]).high == 4


@pytest.mark.parametrize("samples", [[], [3], [1, 2, 5], [0.1] * 7])
def test_sums_give_the_same_estimate_as_samples(samples):
    from_sums = mean_of_sums(sum(samples), sum(each**2 for each in samples), len(samples))
    assert str(from_sums) == str(mean(samples))
