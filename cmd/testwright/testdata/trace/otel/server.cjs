// The same backend in Node. Its spans go as JSON, and its logs as protobuf.
const { ROOT_CONTEXT, defaultTextMapGetter, trace } = require("@opentelemetry/api");
const { W3CTraceContextPropagator } = require("@opentelemetry/core");
const { OTLPLogExporter } = require("@opentelemetry/exporter-logs-otlp-proto");
const { OTLPTraceExporter } = require("@opentelemetry/exporter-trace-otlp-http");
const { resourceFromAttributes } = require("@opentelemetry/resources");
const { BatchLogRecordProcessor, LoggerProvider } = require("@opentelemetry/sdk-logs");
const { BasicTracerProvider, BatchSpanProcessor } = require("@opentelemetry/sdk-trace-base");

const resource = resourceFromAttributes({ "service.name": "node-shop" });
const spans = new BasicTracerProvider({ resource, spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
const exporter = new OTLPLogExporter({ compression: "gzip" });
const logs = new LoggerProvider({ resource, processors: [new BatchLogRecordProcessor({ exporter })] });

require("node:http")
  .createServer(async (request, response) => {
    const parent = new W3CTraceContextPropagator().extract(ROOT_CONTEXT, request.headers, defaultTextMapGetter);
    const span = spans.getTracer("shop").startSpan("charge", {}, parent);
    logs.getLogger("shop").emit({ body: "gateway timeout", severityNumber: 17, context: trace.setSpan(parent, span) });
    span.setStatus({ code: 2, message: "no gateway" }).end();
    await Promise.all([spans.forceFlush(), logs.forceFlush()]);
    response.writeHead(500).end();
  })
  .listen(process.argv[2], "127.0.0.1");
