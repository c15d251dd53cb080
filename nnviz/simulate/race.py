"""Forward mode against backpropagation on one clock: at each tick, each side that has work left sends one message."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite

from nnviz.errors import NnvizError
from nnviz.simulate.backward import backward_pass
from nnviz.simulate.forward import forward_pass
from nnviz.simulate.steps import Message, Phase
from nnviz.simulate.timeline import Moment, Span, TraceTimeline, Unit
from nnviz.simulate.trace import Trace


@dataclass(frozen=True)
class Standing:
    """How far one side has got: the pass that it is on, the messages it has sent, and the gradients it has found."""

    moment: Moment
    passes: int
    messages: int
    gradients: int


class Race:
    """A timeline whose positions count messages. Forward mode's passes are run only when they are looked at."""

    def __init__(self, evaluated: Trace) -> None:
        self.evaluated = evaluated
        self.edges = list(evaluated.network.edges)
        self.length = len(self.edges) ** 2
        self.spans = [Span(Phase.FORWARD, 0, self.length)]
        self.backward_trace = backward_pass(evaluated)
        _require_finite_tangents(evaluated)
        self._backward = _Pass(self.backward_trace, len(evaluated.steps))
        self._forward = lru_cache(maxsize=2)(self._forward_pass)

    def after(self, position: int, unit: Unit) -> int:
        if position >= self.length:
            return self.length
        passes, sent = divmod(position, len(self.edges))
        return position - sent + self._forward(passes).after(sent, unit)

    def before(self, position: int, unit: Unit) -> int:
        if position <= 0:
            return 0
        passes, sent = divmod(position - 1, len(self.edges))
        return position - 1 - sent + self._forward(passes).before(sent + 1, unit)

    def forward(self, start: int, stop: int) -> Standing:
        """Forward mode's side, while the messages from `start` to `stop` are the current ones."""
        done = max(stop - 1, 0) // len(self.edges)
        offset = done * len(self.edges)
        moment = self._forward(done).moment(max(start - offset, 0), stop - offset)
        return Standing(moment, done + (stop > 0), stop, stop // len(self.edges))

    def backward(self, start: int, stop: int) -> Standing:
        """Backpropagation's side. Each of its messages finds a gradient, so it is soon left with nothing to do."""
        start, stop = min(start, len(self.edges)), min(stop, len(self.edges))
        return Standing(self._backward.moment(start, stop), int(stop > 0), stop, stop)

    def _forward_pass(self, number: int) -> "_Pass":
        return _Pass(forward_pass(self.evaluated, self.edges[number]), len(self.evaluated.steps))


def _require_finite_tangents(evaluated: Trace) -> None:
    """A pass must not overflow halfway through the race, so one sweep bounds the tangents of all of them."""
    topology, weight, value = evaluated.network.topology, evaluated.network.weight, evaluated.values
    bound = dict.fromkeys(topology.nodes, 0.0)
    for node in topology.neurons:
        edges = topology.incoming[node.id]
        received = sum(abs(weight[edge.id]) * bound[edge.source] + abs(value[edge.source]) for edge in edges)
        slope = evaluated.deltas[node.id] if node.kind == "output" and edges else evaluated.slopes[node.id]
        bound[node.id] = received * abs(slope)
        if not isfinite(bound[node.id]):
            raise NnvizError(f"forward mode's numbers can grow too large to hold at node {node.id!r}")


class _Pass:
    """One derivative pass, counted in messages. What a node does takes no time."""

    def __init__(self, trace: Trace, first: int) -> None:
        self._timeline = TraceTimeline(trace)
        sends = [place for place in range(first, len(trace.steps)) if isinstance(trace.steps[place], Message)]
        self._places = [*sends, len(trace.steps)]

    def moment(self, start: int, stop: int) -> Moment:
        return Moment(self._timeline.trace, self._places[start], self._places[stop])

    def after(self, sent: int, unit: Unit) -> int:
        if unit is Unit.EDGE:
            return sent + 1
        return bisect_left(self._places, self._timeline.after(self._places[sent], unit))

    def before(self, sent: int, unit: Unit) -> int:
        if unit is Unit.EDGE:
            return sent - 1
        return bisect_left(self._places, self._timeline.before(self._places[sent - 1] + 1, unit))
