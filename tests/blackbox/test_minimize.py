import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import rosen
from threadpoolctl import threadpool_info, threadpool_limits

from xorkit import SolveError
from xorkit.blackbox import hitting_times, minimize, repeat, summarise
from xorkit.blackbox.ledger import Ledger

every_strategy = pytest.mark.parametrize("strategy", ["standard", "tuned", "gradient", "random"])
local_strategy = pytest.mark.parametrize("strategy", ["standard", "tuned", "gradient"])
BOX = np.array([(-3e-6, 1e-6), (2, 5), (1e6, 9e6)])
CENTRE = np.array([-1e-6, 4.5, 2e6])


def bowl(x):
    return np.sum(((x - CENTRE) / np.ptp(BOX, axis=1)) ** 2, axis=-1)


@every_strategy
@pytest.mark.parametrize("budget", [1, 13, 300])
def test_the_budget_the_box_and_the_best_point(strategy, budget):
    seen = []

    def downhill(x):
        seen.append(x.copy())
        x[:] = np.nan  # a function may do what it likes with its argument
        return -seen[-1] @ (1 / BOX[:, 1])

    result = minimize(downhill, BOX, strategy=strategy, budget=budget)
    values = [-x @ (1 / BOX[:, 1]) for x in seen]
    assert len(seen) == result.nfev == budget and not result.solved
    assert (BOX[:, 0] <= seen).all() and (BOX[:, 1] >= seen).all()
    assert result.fun == min(values) and np.array_equal(result.x, seen[np.argmin(values)])


@local_strategy
@pytest.mark.parametrize(("scale", "shift"), [(1, -40), (1e-30, 0), (1e300, -1e300), (1e3, 1e9)])
@pytest.mark.parametrize("hopeless", [False, True])
def test_any_size_of_value_with_no_target_or_a_far_one(strategy, scale, shift, hopeless):
    target = shift - 1000 * scale if hopeless else None

    def stop_if_close(generation):
        if bowl(np.array(generation.weights)) < 1e-7:
            raise KeyboardInterrupt

    settings = {"strategy": strategy, "budget": 1500, "target": target, "vectorized": True}
    with pytest.raises(KeyboardInterrupt):
        minimize(lambda x: scale * bowl(x) + shift, BOX, callback=stop_if_close, **settings)


@local_strategy
def test_a_target_that_is_negative_and_close(strategy):
    result = minimize(lambda x: rosen(x) - 5, [(-2, 2)] * 2, strategy=strategy, target=-5 + 1e-11)
    assert result.solved and result.nfev < 5000 and result.x == pytest.approx([1, 1], abs=1e-4)


@every_strategy
def test_one_variable_and_a_fixed_one(strategy):
    settings = {"strategy": strategy, "target": 1e-4, "budget": 3000}
    assert minimize(lambda x: (x - 2) ** 2, [(0, 5)], **settings).x == pytest.approx([2], abs=0.01)
    result = minimize(lambda x: (x[0] - x[1]) ** 2, [(0, 5), (3, 3)], **settings)
    assert result.x[1] == 3 and result.solved


@every_strategy
@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
@pytest.mark.filterwarnings("error")
def test_an_infinite_value_is_worst(strategy, infinity):
    def walled(x):
        return infinity if x[0] < 0.5 else (x[0] - 0.6) ** 2 + x[1] ** 2

    assert minimize(walled, [(-1, 1)] * 2, strategy=strategy, budget=4000, target=1e-3).solved
    nowhere = minimize(lambda x: infinity, [(-1, 1)] * 2, strategy=strategy, budget=200, target=0)
    assert nowhere.fun == np.inf and nowhere.nfev == 200 and not nowhere.solved


@every_strategy
@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("fault", [lambda: np.nan, lambda: 1 / 0, lambda: None, lambda: 1j])
def test_a_failure_names_its_point(strategy, vectorized, fault):
    faulty = []

    def one(x):
        if x[0] > 0.5:
            faulty.append(x.tolist())
            return fault()
        return -x[0]

    function = (lambda points: [one(x) for x in points]) if vectorized else one
    with pytest.raises(SolveError) as caught:
        minimize(function, [(0, 1)] * 2, strategy=strategy, vectorized=vectorized)
    assert str(faulty[0]) in str(caught.value)


@every_strategy
@pytest.mark.parametrize("fault", ["NaN", ZeroDivisionError, KeyboardInterrupt])
def test_a_search_that_is_cut_short_leaves_its_best_point_with_the_exception(strategy, fault):
    """Each point is better than the last, so the best lies in the generation that fails."""
    seen = []

    def improving(x):
        if len(seen) < 23:
            seen.append(x)
            return -len(seen)
        if fault != "NaN":
            raise fault
        return np.nan

    with pytest.raises(KeyboardInterrupt if fault is KeyboardInterrupt else SolveError) as caught:
        minimize(improving, BOX, strategy=strategy)
    result = pickle.loads(pickle.dumps(caught.value)).result  # as it comes back from a worker
    assert result.fun == -23 and np.array_equal(result.x, seen[-1]) and not result.solved
    assert "`result`" in caught.value.__notes__[0]


def test_a_failure_at_the_first_point_leaves_no_result():
    with pytest.raises(SolveError) as caught:
        minimize(lambda x: 1 / 0, BOX)
    assert caught.value.result is None


# The first population is square with 10 variables, with 2 for `gradient`, or if the budget cuts it.
@every_strategy
@pytest.mark.parametrize(("variables", "budget"), [(10, 10), (2, 2), (3, 3), (5, 40)])
def test_rows_are_told_from_columns_with_no_extra_evaluation(strategy, variables, budget):
    box, shapes = [(-2, 2)] * variables, []
    settings = {"strategy": strategy, "budget": budget}
    with pytest.raises(SolveError, match=r"f\(x\.T\)"):
        minimize(rosen, box, vectorized=True, **settings)
    result = minimize(
        lambda x: shapes.append(x.shape) or rosen(x.T), box, vectorized=True, **settings
    )
    assert sum(rows for rows, _ in shapes) == result.nfev == budget
    assert result.fun == pytest.approx(minimize(rosen, box, **settings).fun)


def test_only_the_first_square_population_is_split():
    sizes = []
    minimize(
        lambda x: sizes.append(len(x)) or rosen(x.T), [(0, 1)] * 10, vectorized=True, budget=30
    )
    assert sizes == [5, 5, 10, 10]


def test_a_descent_goes_on_for_as_long_as_it_improves():
    """SciPy alone would end it at 15,000 calls."""
    scales, box = np.geomspace(1, 1e5, 40), [(-5, 5)] * 40
    result = minimize(lambda x: scales @ x**2, box, strategy="gradient", budget=15_500)
    assert result.history[-1].restart == 0 and result.fun < result.history[14_000].error


def test_bounds_that_can_be_read_only_once_serve_every_run():
    results = repeat(sum, zip([1, 5], [2, 6], strict=True), runs=3, budget=10)
    assert [result.x.astype(int).tolist() for result in results] == [[1, 5]] * 3


def test_a_search_within_a_search_runs_on_its_thread():
    def inner(x):
        return minimize(lambda y: x[0] + y[0], [(1, 1)], budget=1).fun

    assert minimize(inner, [(2, 2)], budget=3).fun == 3


def test_a_search_behind_a_slow_function_warns_once_and_takes_its_turn(monkeypatch):
    monkeypatch.setattr("xorkit.blackbox.searching.PATIENCE", 0.01)
    waiting, order = [], []

    def slow(_):
        waiting.append(pool.submit(minimize, lambda _: order.append("quick") or 2, BOX, budget=1))
        for _ in range(6000):
            if not caught:
                time.sleep(0.01)
        time.sleep(0.05)  # five times its patience, in which it might warn again
        order.append("slow")
        return 1

    with pytest.warns(RuntimeWarning, match="deadlock") as caught, ThreadPoolExecutor(1) as pool:
        assert minimize(slow, BOX, budget=1).fun == 1
        assert waiting[0].result(60).fun == 2
    assert len(caught) == 1 and order == ["slow", "quick"]


@pytest.mark.filterwarnings("error")
def test_a_search_waits_for_another_that_is_making_progress(monkeypatch):
    """The lock times out three times, while the other search makes one evaluation each time."""
    waits = []

    class Busy:
        def acquire(self, timeout):
            waits.append(timeout)
            if len(waits) == 4:
                return True
            Ledger(bowl, BOX, 9, None, None).evaluate(np.zeros((1, 3)), 1)
            return False

        def release(self):
            waits.append("released")

    monkeypatch.setattr("xorkit.blackbox.searching._LOCK", Busy())
    assert minimize(sum, BOX, budget=1).nfev == 1 and waits[4:] == ["released"]


def test_a_function_that_seeds_numpy_does_not_steer_the_search():
    def seeding(x):
        np.random.seed(0)
        return bowl(x)

    expected = minimize(bowl, BOX, budget=200, vectorized=True).history
    assert minimize(seeding, BOX, budget=200).history == expected
    noisy = [minimize(lambda x: np.random.random(), BOX, budget=50).fun for _ in range(2)]
    assert noisy[0] == noisy[1]


@pytest.mark.parametrize(
    ("bounds", "settings", "cause"),
    [
        ([], {}, "number of variables"),
        ((0, 1), {}, "two numbers"),
        ([(0, None)], {}, "two numbers"),
        ([(0, 1), (2, 1)], {}, r"bounds\[1\]"),
        ([(0, np.inf)], {}, "finite"),
        ([(0, 1)], {"target": np.nan}, "target"),
        ([(0, 1)], {"target": -np.inf}, "target"),
        ([(0, 1)], {"strategy": "luck"}, "random"),
    ],
)
def test_bad_input(bounds, settings, cause):
    with pytest.raises(ValueError, match=cause):
        minimize(sum, bounds, **settings)


def test_a_search_has_one_blas_thread_so_that_every_worker_rounds_alike():
    def threads(_):
        return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    with threadpool_limits(2):
        assert minimize(threads, BOX, budget=1).fun == 1 and threads(None) == 2


def test_each_generation_reports_its_own_best_and_median():
    values = []
    result = minimize(lambda x: values.append(bowl(x)) or values[-1], BOX, budget=70)
    batches = np.reshape(values, (10, 7))
    assert [g.best for g in result.history] == batches.min(axis=1).tolist()
    assert [g.median for g in result.history] == np.median(batches, axis=1).tolist()


def test_random_search_takes_as_long_as_chance_says():
    """A hundredth of the box is good enough, and a hit counts with its batch of ten."""
    settings = {"runs": 300, "strategy": "random", "target": -0.99, "vectorized": True}
    results = repeat(lambda x: -x[:, 0], [(0, 1)], **settings)
    assert [result.seed for result in results] == list(range(1, 301))
    assert summarise(results).ert == pytest.approx(10 / (1 - 0.99**10), rel=0.15)
    assert hitting_times(results, -0.99)[:, 0].tolist() == [result.nfev for result in results]
