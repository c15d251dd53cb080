"""Time per update beside JAX and scikit-learn, on one core.

nnviz is timed as `nnviz train` runs it, with its shuffling and recording.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from measuring import figure, race, show, use_one_core
from peers import in_jax, in_scikit_learn, loop_as_one_function
from threadpoolctl import threadpool_limits

from nnviz.data import Dataset
from nnviz.train import Problem, Run, Settings, pose
from nnviz.train.engine import warm_up


class Case(NamedTuple):
    sizes: tuple[int, ...]
    batch: int
    rows: int
    updates: int


#: Some of each kind: a small full batch, single examples, deep, wide inputs in a full batch, and in mini-batches.
CASES = [
    Case((2, 10, 1), 500, 500, 100_000),
    Case((3, 16, 1), 300, 300, 100_000),
    Case((2, 5, 1), 1, 500, 4_000_000),
    Case((4, 8, 1), 1, 500, 4_000_000),
    Case((2, 3, 1), 1, 500, 4_000_000),
    Case((2, 8, 8, 8, 1), 10, 500, 600_000),
    Case((2, 12, 12, 1), 32, 512, 300_000),
    Case((256, 6, 2, 1), 1500, 1500, 6000),
    Case((256, 12, 2, 1), 1000, 1000, 6000),
    Case((784, 30, 10), 10, 20_000, 60_000),
    Case((784, 30, 10), 1, 20_000, 200_000),
    Case((784, 100, 10), 10, 20_000, 30_000),
    Case((512, 512, 512, 10), 128, 1280, 300),
]
BOOK = Case((2, 10, 1), 500, 500, 2_000_000)
#: A peer's updates all cost the same, so it makes only a share of them. nnviz's recording thins out as a run goes on.
JAX_SHARE = 10


def problem_for(case: Case) -> Problem:
    sizes, random = case.sizes, np.random.default_rng(0)
    classes = tuple(map(str, range(max(sizes[-1], 2))))
    x, y = random.normal(size=(case.rows, sizes[0])), random.integers(len(classes), size=case.rows)
    data = Dataset("random", x, y, "classification", tuple(map(str, range(sizes[0]))), ("y",), classes)
    method = {"optimizer": "sgd", "rate": 0.001, "batch_size": case.batch, "iterations": case.updates}
    return pose(data, Settings(hidden=sizes[1:-1], validation=0, **method))


def as_one_function(case: Case, updates: int) -> float:
    loop_as_one_function()
    return race(in_jax(problem_for(case), updates))[0]


def compare(case: Case) -> list[str | float]:
    problem, few, per_epoch = problem_for(case), case.updates // JAX_SHARE, case.rows // case.batch
    epochs = max(min(few, 1000) // per_epoch, 1)
    ours, scikit, usual, *rewritten = race(
        lambda: Run(problem).finish(),
        in_scikit_learn(problem, epochs),
        in_jax(problem, few),
        in_jax(problem, few, transposed=True),
        in_jax(problem, few, unroll=4),
        rounds=3,
    )
    # XLA reads its flags only once in a process.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        flagged = pool.submit(as_one_function, case, few).result()
    ours, scikit = 1e6 * ours / case.updates, 1e6 * scikit / (epochs * per_epoch)
    jax = [1e6 * time / few for time in (usual, min(usual, *rewritten), flagged)]
    cells = [f"{figure(time)} ({time / ours:.1f}×)" for time in jax]
    return [problem.network.shape, f"{case.batch:,}", ours, *cells, scikit]


def main() -> None:
    use_one_core()
    threadpool_limits(1)
    warm_up()
    show(("µs per update", "batch", "nnviz", "JAX", "JAX, tuned", "JAX, flag", "scikit-learn"), map(compare, CASES))
    book = problem_for(BOOK)
    show(("2,000,000 iterations", "seconds"), [(book.network.shape, *race(lambda: Run(book).finish(), rounds=1))])


if __name__ == "__main__":
    main()
