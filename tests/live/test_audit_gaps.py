"""An audit must not call a function right on calls that it left out, nor wrong on a bad guess."""

GUARDS_JL = """
    guarded(a, b) = b == 0 ? Inf : a / b
    plain(a, b) = a / b
    function average(xs)
        isempty(xs) && return NaN
        return sum(xs) / length(xs)
    end
    function least_ratio(a, b)
        least = Inf
        for top in (a, 2a)
            least = min(least, 1 / b - 1 / top)
        end
        return 1 + max(least, -1)
    end
    price(x; taxed=false) = taxed ? 1.2x : x
    trapz(x, y) = sum((x[i+1] - x[i]) * y[i] for i in 1:length(x)-1; init=0.0)
    untaken(x) = 2x
"""
GUARDS_PY = """
    import math

    def guarded(a, b):
        return math.inf if b == 0 else a / b

    def plain(a, b):
        return a / b

    def average(xs):
        return sum(xs) / len(xs) if xs else math.nan

    def least_ratio(a, b):
        return 1 + max(min(1 / b - 1 / top for top in (a, 2 * a)), -1)

    def price(x, taxed=False):
        return 1.2 * x if taxed else x

    def trapz(x, y):
        return sum((x[i + 1] - x[i]) * y[i] for i in range(len(x) - 1))

    def untaken(x):
        return 2 * x.value
"""
DRIVER = """
    include("Guards.jl")
    guarded(1.0, 2.0), plain(1.0, 2.0), average([1.0, 2.5]), least_ratio(3.0, 2.0), price(1.2)
"""
TEST = """
    import guards

    def test_audit(julia_parity):
        julia_parity.audit("Guards.jl", guards, drivers=["driver.jl"])
"""


def test_a_lost_guard_and_a_lost_keyword_fail_and_a_guess_raises_no_alarm(porter):
    porter.write("Guards.jl", GUARDS_JL)
    porter.write("guards.py", GUARDS_PY)
    porter.write("driver.jl", DRIVER)
    porter.write("test_port.py", TEST)
    output = porter.record_and_replay(passed=1)
    assert "untaken: no driver calls it, and no guess suits both sides: on untaken(" in output
    assert "in plain (" in output

    for name, old, new in (
        ("guarded", "math.inf if b == 0 else ", ""),
        ("average", " if xs else math.nan", ""),
        ("trapz", "* y[i]", "* y[i + 1]"),
    ):
        porter.write("guards.py", GUARDS_PY.replace(old, new))
        assert f"where: {name} (" in porter.run(failed=1)

    porter.write("guards.py", GUARDS_PY.replace("taxed", "with_tax"))
    assert "is stale: price was compared, and is now unchecked" in porter.run(failed=1)
    assert "price: guards.price takes other arguments" in porter.run("--julia=update", passed=1)
