"""A backend that reports through the OpenTelemetry SDK, which only its environment configures."""

import logging
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry._logs import SeverityNumber
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.propagate import extract
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

resource = Resource.create({"service.name": "python-shop"})
spans, logs = TracerProvider(resource=resource), LoggerProvider(resource=resource)
spans.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(compression=Compression.Gzip)))
logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
logging.basicConfig()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        try:
            with spans.get_tracer("shop").start_as_current_span("charge", extract(dict(self.headers))):
                logs.get_logger("shop").emit(body="gateway timeout", severity_number=SeverityNumber.ERROR)
                raise TimeoutError("no gateway")
        except TimeoutError:
            # On a busy machine a batch can be later than testwright waits.
            spans.force_flush(), logs.force_flush()
            self.send_error(500)

    def log_message(self, *_):
        pass


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
