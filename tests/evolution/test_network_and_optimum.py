import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from xorkit.evolution import Network, TruthTable, least_error, minimisers, parity, search


def precise_error(genome):
    with mp.workdps(400):
        w = [mp.mpf(gene) for gene in genome]

        def unit(a, b, at):
            return 1 / (1 + mp.exp(-(w[at] * a + w[at + 1] * b + w[at + 2])))

        cases = [(a, b) for a in (0, 1) for b in (0, 1)]
        return float(sum((unit(unit(a, b, 0), unit(a, b, 3), 6) - (a ^ b)) ** 2 for a, b in cases))


def test_the_error_of_a_population_against_mpmath():
    genomes = np.random.default_rng(0).uniform(-10, 10, (5, 9))
    assert Network().error(genomes) == pytest.approx(list(map(precise_error, genomes)), rel=1e-13)


def test_the_gradient_against_finite_differences():
    network = Network(TruthTable(parity(3).inputs, np.linspace(0, 1, 8)), hidden=4)
    genome = np.random.default_rng(0).normal(size=network.genes)
    error, gradient = network.error_and_gradient(genome)
    assert error == pytest.approx(network.error(genome))
    assert gradient == pytest.approx(approx_fprime(genome, network.error), abs=1e-6)


def test_the_sigmoid_is_silent_at_a_thousand():
    with np.errstate(all="raise"):
        assert Network().outputs(np.outer([1000, -1000], np.ones(9))).tolist() == [[1] * 4, [0] * 4]


@pytest.mark.parametrize(
    ("bound", "hidden", "expected"),
    [(3, 2, 0.412176359634376), (5, 2, 0.0601870498520399), (10, 2, 2.162140182164592e-4),
     (15, 2, 1.25124322696261e-6), (10, 4, 1.2035916e-8), (3, 1, 4 / 9)],
)  # fmt: skip
def test_least_errors(bound, hidden, expected):
    assert least_error(bound, hidden) == pytest.approx(
        expected, rel=1e-13 if hidden == 2 else 1e-7, abs=0
    )


@pytest.mark.parametrize("bound", [3, 4.5, 10, 80, 500, 5000])
def test_six_different_minimisers_in_the_box(bound):
    six = minimisers(bound)
    assert len(np.unique(six, axis=0)) == 6 and np.abs(six).max() == bound
    assert list(map(precise_error, six)) == pytest.approx(
        [least_error(bound)] * 6, rel=1e-11, abs=0
    )


@settings(max_examples=150)
@given(st.floats(3, 60), st.integers(1, 6), st.floats(-9, 0), st.integers(0, 2**32))
def test_no_network_beats_the_bound(bound, hidden, log_distance, seed):
    random, network = np.random.default_rng(seed), Network(hidden=hidden, bound=bound)
    anywhere = random.uniform(-1.5 * bound, 1.5 * bound, (200, network.genes)).clip(-bound, bound)
    assert network.error(anywhere).min() >= least_error(bound, hidden)
    near = minimisers(bound) + bound * 10**log_distance * random.normal(size=(50, 6, 9))
    assert Network().error(near.clip(-bound, bound)).min() >= least_error(bound) * (1 - 1e-12)


@pytest.mark.parametrize("bound", [2.99, np.nan, np.inf])
def test_no_claim_outside_the_theorem(bound):
    with pytest.raises(ValueError, match="B ≥ 3"):
        least_error(bound)


def test_the_optimum_is_claimed_only_where_it_is_proved():
    def optimum(network):
        return search(network, strategy="gradient", budget=1).optimum

    xor = parity(2)
    assert optimum(Network(TruthTable(xor.inputs[::-1], xor.targets[::-1]))) == least_error()
    assert optimum(Network(hidden=4)) == least_error(10, 4)
    others = [
        Network(hidden=3),
        Network(bound=2),
        Network(parity(3)),
        Network(TruthTable(xor.inputs, [0, 1, 1, 1])),
    ]
    assert [optimum(network) for network in others] == [None] * 4


@pytest.mark.parametrize(
    ("inputs", "targets", "cause"),
    [([[0], [1]], [-1, 1], "±1 coding"), ([[0], [1]], [0, np.nan], r"\[0, 1\]"),
     ([[0], [np.nan]], [0, 1], "finite"), ([[0], [1]], [0], "one row")],
)  # fmt: skip
def test_bad_tables(inputs, targets, cause):
    with pytest.raises(ValueError, match=cause):
        TruthTable(inputs, targets)
