"""A worker's health check and metrics. Neither holds anything of a session's content."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial

from aiohttp import web
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.metrics import CallbackOptions, Observation
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource

from handrail.domain.errors import HandrailError
from handrail.settings.environment import variable
from handrail.team.worker import Worker

_COUNTERS = {
    "orders": "Commands handled for this worker's sessions",
    "adoptions": "Sessions taken up, new or recovered",
    "drops": "Times that sessions were taken up again because the journal had refused a write",
    "stalls": "Jobs found with a silent worker",
}


@asynccontextmanager
async def health_check(worker: Worker, host: str, port: int) -> AsyncIterator[None]:
    async def answer(_request: web.Request) -> web.Response:
        # The cause may name the database, so it stays in the log.
        healthy = not worker.problem
        body = {"healthy": healthy, "sessions": len(worker.runners)}
        return web.json_response(body, status=200 if healthy else 503)

    app = web.Application()
    app.router.add_get("/health", answer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise HandrailError(f"The health check cannot listen on port {port}: {error.strerror}.") from None
        yield
    finally:
        await runner.cleanup()


@contextmanager
def metrics(worker: Worker) -> Iterator[None]:
    """Sent only where OpenTelemetry's usual variables say. The provider is this worker's alone."""
    if not (variable("OTEL_EXPORTER_OTLP_ENDPOINT") or variable("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT")):
        yield
        return

    def count(name: str, _options: CallbackOptions) -> Iterable[Observation]:
        return [Observation(worker.counts[name])]

    def sessions(_options: CallbackOptions) -> Iterable[Observation]:
        statuses = Counter(runner.recorder.session.status for runner in worker.runners.values())
        return [Observation(number, {"status": status}) for status, number in statuses.items()]

    resource = Resource.create({"service.name": variable("OTEL_SERVICE_NAME") or "handrail-worker"})
    provider = MeterProvider([PeriodicExportingMetricReader(OTLPMetricExporter())], resource)
    meter = provider.get_meter("handrail")
    meter.create_observable_gauge("handrail.sessions", [sessions], description="Open sessions, by status")
    meter.create_observable_gauge("handrail.healthy", [lambda _: [Observation(int(not worker.problem))]])
    for name, description in _COUNTERS.items():
        meter.create_observable_counter(f"handrail.{name}", [partial(count, name)], description=description)
    try:
        yield
    finally:
        provider.shutdown(timeout_millis=3000)
