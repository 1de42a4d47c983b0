"""The stack's state for Prometheus. It holds counts and times, and no text of anyone's."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from ...config.home import Home
from ...config.settings import Settings
from ...shared.bus.measures import BUCKETS, SUM, Totals, read_totals
from ...shared.model.errors import Unavailable
from ...shared.model.stages import Stage
from ..stack.deployment import deployment_of
from .status import read_status
from .verdicts import Status

_COUNTERS = {
    "failures": ("failures", "Jobs and requests that failed.", "stage", tuple(Stage)),
    "starts": ("worker_starts", "Starts of a worker.", "stage", tuple(Stage)),
    "late": ("late_replies", "Questions that passed their deadline.", "to", ("hook", "request")),
}
_HISTOGRAMS = {
    "latency": ("latency_seconds", "Until an event is stored or indexed, or an answer sent.", "path"),
    "job": ("job_seconds", "The time that one job takes.", "stage"),
}


class StackCollector(Collector):
    """Reads the stack's state whenever Prometheus asks."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self._home, self._settings = home, settings

    def collect(self) -> Iterator[Metric]:
        status = read_status(self._home, self._settings)
        yield from _gauges(status)
        if status.running:
            with suppress(Unavailable), deployment_of(self._home, self._settings).reaching() as connection:
                yield from _totals(read_totals(connection))


def _gauges(status: Status) -> Iterator[Metric]:
    set_aside, stages = status.set_aside if status.records else None, status.stages.items()
    for name, meaning, value in (
        ("up", "Whether Redis answers.", status.running),
        ("healthy", "Whether `afterword status` finds no problem.", status.healthy),
        ("spooled_events", "Events in this machine's spool.", status.spool),
        ("dropped_events", "Events that this machine's hooks could not spool.", status.hook_failures),
        ("lost_events", "Hook events that died with Redis in the last 30 days.", status.lost_events),
        ("set_aside_items", "Items that could not be processed.", set_aside),
    ):
        yield GaugeMetricFamily(f"afterword_{name}", meaning, value=value)
    for name, meaning, label, values in (
        ("backlog", "Items that wait.", "stage", {s: e.backlog for s, e in stages}),
        ("backlog_age_seconds", "The oldest one's wait.", "stage", {s: e.age for s, e in stages}),
        ("workers", "Workers that answer or sleep.", "stage", {s: e.workers for s, e in stages}),
        ("records", "Current records.", "kind", {k: n for k, n in status.records.items() if k != "total"}),
    ):
        family = GaugeMetricFamily(f"afterword_{name}", meaning, labels=[label])
        for each, amount in values.items():
            family.add_metric([str(each)], amount)
        yield family


def _totals(totals: Totals) -> Iterator[Metric]:
    for measure, (name, meaning, label, all_labels) in _COUNTERS.items():
        counter = CounterMetricFamily(f"afterword_{name}", meaning, labels=[label])
        for each in map(str, all_labels):  # from zero, or the first failure would show no increase
            counter.add_metric([each], totals.get(measure, {}).get(each, {}).get(SUM, 0))
        yield counter
    for measure, (name, meaning, label) in _HISTOGRAMS.items():
        histogram = HistogramMetricFamily(f"afterword_{name}", meaning, labels=[label])
        for each, counts in sorted(totals.get(measure, {}).items()):
            within = accumulate(counts.get(str(bound), 0) for bound in BUCKETS)
            buckets = list(zip(map(floatToGoString, BUCKETS), within, strict=True))
            histogram.add_metric([each], buckets, counts[SUM])
        yield histogram
