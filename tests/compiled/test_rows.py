"""The hand-written vector code gives what NumPy's matrix products give."""

import numpy as np

from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.rows import NARROW, WIDE, add_wide_rows, rectified_dot, rectified_layer

run_layer = rectified_layer(NARROW)


@stage
def _forward(units, start, table, rows, hidden, second, weights):
    add_wide_rows(units, start, table, rows, len(rows))
    run_layer(hidden, second, units)
    return rectified_dot(hidden, weights)


def test_a_sparse_network_equals_the_dense_one():
    rng = np.random.default_rng(0)
    shapes = (50, WIDE), WIDE, (WIDE + 1, NARROW), NARROW
    table, start, second, weights = (rng.standard_normal(shape, np.float32) for shape in shapes)
    rows, units, hidden = rng.integers(50, size=9), np.empty(WIDE, np.float32), np.empty(NARROW, np.float32)
    output = _forward(units, start, table, rows, hidden, second, weights)
    np.testing.assert_allclose(units, start + table[rows].sum(0), atol=1e-5)
    np.testing.assert_allclose(hidden, np.maximum(units, 0) @ second[:WIDE] + second[WIDE], atol=1e-4)
    np.testing.assert_allclose(output, np.maximum(hidden, 0) @ weights, rtol=1e-5)
