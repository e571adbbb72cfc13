"""What only a live Julia shows of the option `random`."""


def test_julias_escapes_are_named_and_later_checks_have_real_generators(porter):
    porter.write("deal.jl", "using Random\ndeal(n) = shuffle(1:n)\n")
    porter.checks(
        '"deal.jl:deal", np.arange, 5, random="shared"',
        '"Random:n -> rand(UInt8, n)", np.arange, 5, random="shared"',
        '"Random:n -> randexp(MersenneTwister(n))", np.arange, 5, random="shared"',
        '"Random:n -> rand(RandomDevice())", np.arange, 5, random="shared"',
        '"Random:n -> rand(Xoshiro(n)) == rand(Xoshiro(n), UInt64) >> 11 / 2^53", bool, 5',
    )
    output = porter.run("--julia=live", passed=1, failed=4)
    assert "Julia draws through rand\n" in output
    assert "Julia draws through shuffle at deal.jl:2" in output
    assert "Julia draws through its TaskLocalRNG itself" in output
    assert "Julia draws through its MersenneTwister itself" in output


def test_another_value_of_the_option_makes_the_recording_stale(porter):
    porter.checks('"Base:rand", lambda: np.random.rand(), random="shared"')
    porter.record_and_replay(passed=1)
    porter.checks('"Base:rand", lambda: np.random.rand(), random="distribution"')
    assert "random= has changed" in porter.run(failed=1)


def test_what_a_module_draws_as_it_is_imported_does_not_count(porter):
    for name in ("first", "second"):
        porter.write(f"{name}.py", "import numpy as np\nTABLE = np.random.gamma(2, size=3)\n")
    porter.checks(
        '"Base:rand", lambda: __import__("first").np.random.rand(), random="shared"',
        '"Base:rand", lambda: __import__("second").np.random.rand(), random="distribution"',
    )
    porter.run("--julia=live", passed=2)


def test_a_pass_says_that_draws_may_agree_by_luck(porter):
    porter.checks('"Base:p -> rand() < p", lambda p: False, 1e-9')
    assert "with no random= the two may agree by luck" in porter.record_and_replay(passed=1)
