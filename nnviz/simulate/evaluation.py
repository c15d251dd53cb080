"""Evaluation: values flow from the inputs to the outputs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from math import isfinite

from numpy.typing import ArrayLike

from nnviz.formulas.activations import ACTIVATIONS, SOFTMAX, softmax, through_softmax
from nnviz.formulas.losses import LOSSES
from nnviz.network import Network
from nnviz.simulate.steps import Loss, Output, OutputDelta, Signal, Step, ValueMessage
from nnviz.simulate.sums import add_up
from nnviz.simulate.trace import Trace, source_values


def evaluate(network: Network, x: ArrayLike, y: ArrayLike) -> Trace:
    """Send one value along every edge, and score the outputs against y.

    >>> from nnviz.network import from_matrices
    >>> trace = evaluate(from_matrices([[[1], [3]]]), x=[2], y=[5])
    >>> trace.outputs, trace.loss
    ([7.0], 4.0)
    """
    network.topology.require_output()
    trace = Trace(network, *network.check_sample(x, y))
    return trace.then(evaluation_steps(network, network.weight, trace.x, trace.y))


def evaluate_as_far_as_possible(network: Network, x: ArrayLike, y: ArrayLike) -> Trace:
    """What there is to show of a network that is half built, or whose numbers overflow."""
    trace = Trace(network, *network.check_sample(x, y))
    steps = evaluation_steps(network, network.weight, trace.x, trace.y)
    return trace.then(takewhile(lambda step: isfinite(step.value), steps))


def evaluation_steps(
    network: Network, weight: Mapping[str, float], x: Sequence[float], y: Sequence[float]
) -> Iterator[Step]:
    topology = network.topology
    value = source_values(network, x)
    signal: dict[str, float] = {}
    slope: dict[str, float] = {}

    for node in topology.neurons:
        inbox = []
        for edge in topology.incoming[node.id]:
            message = ValueMessage(edge.id, weight[edge.id] * value[edge.source], value[edge.source])
            inbox.append(message.value)
            yield message
        signal[node.id] = total = add_up(inbox)
        yield Signal(node.id, total)
        if node.activation != SOFTMAX:
            activation = ACTIVATIONS[node.activation]
            value[node.id] = activation.value(total)
            slope[node.id] = activation.slope(total, value[node.id])
            yield Output(node.id, value[node.id], slope[node.id])

    if not topology.outputs:
        return
    signals = [signal[node] for node in topology.outputs]
    if topology.has_softmax:
        # Softmax waits for every output's signal. Each node stores its own diagonal entry of the Jacobian.
        outputs = [0.0] * len(signals)
        softmax(signals, outputs)
        yield from (Output(node, p, p * (1.0 - p)) for node, p in zip(topology.outputs, outputs, strict=True))
    else:
        outputs = [value[node] for node in topology.outputs]

    loss = LOSSES[network.loss]
    yield Loss("", loss.value(signals, outputs, y))

    deltas = loss.slopes(outputs, y)
    if loss.needs is None:  # Otherwise the loss has the activation folded in, and its slope is already δ.
        if topology.has_softmax:
            through_softmax(outputs, deltas)
        else:
            deltas = [delta * slope[node] for node, delta in zip(topology.outputs, deltas, strict=True)]
    for output, delta in zip(topology.outputs, deltas, strict=True):
        if topology.nodes[output].differentiable:
            yield OutputDelta(output, delta)
