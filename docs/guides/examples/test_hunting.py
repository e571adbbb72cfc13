import pytest
from hypothesis import strategies as st


@pytest.mark.xfail(reason="Python's % is Julia's mod, not its rem")
def test_remainder(julia_parity):
    numbers, divisors = st.integers(-100, 100), st.integers(1, 9)
    julia_parity.hunt("Base:rem", lambda a, b: a % b, numbers, divisors, examples=20)
