package backend

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/testwright/testwright/internal/timeline"
)

const (
	maxAttributes = 64
	maxAttribute  = 2 << 10 // bytes

	serviceKey = "service.name"
	stackKey   = "exception.stacktrace"
)

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func attribute(attributes pcommon.Map, name string) string {
	if value, found := attributes.Get(name); found {
		return value.AsString()
	}
	return ""
}

func dataOf(attributes pcommon.Map) json.RawMessage {
	data := map[string]any{}
	for name, value := range attributes.All() {
		switch {
		case name == stackKey || len(data) == maxAttributes:
		case value.Type() == pcommon.ValueTypeInt || value.Type() == pcommon.ValueTypeBool:
			data[name] = value.AsRaw()
		default:
			data[name] = cut(value.AsString(), maxAttribute)
		}
	}
	if len(data) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(data) // it holds only text, integers and booleans
	return encoded
}

func timeOf(stamps ...pcommon.Timestamp) time.Time {
	if stamp := cmp.Or(stamps...); stamp != 0 {
		return stamp.AsTime()
	}
	return time.Now()
}

// levels has one entry for each four of OTLP's severity numbers, which begin at 1.
var levels = []string{levelDebug, levelDebug, levelInfo, levelWarn, levelError, levelFatal}

func levelOf(record plog.LogRecord) string {
	if number := int(record.SeverityNumber()); number >= 1 && number <= 4*len(levels) {
		return levels[(number-1)/4]
	}
	return cmp.Or(levelNames[strings.ToLower(record.SeverityText())], levelInfo)
}

func emitLogs(logs plog.Logs, emit Emit) {
	for _, resource := range logs.ResourceLogs().All() {
		service := cut(attribute(resource.Resource().Attributes(), serviceKey), maxAttribute)
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				emit(logEvent(record, service))
			}
		}
	}
}

func logEvent(record plog.LogRecord, service string) timeline.Event {
	event := timeline.Event{
		Time: timeOf(record.Timestamp(), record.ObservedTimestamp()), Type: timeline.BackendLog, Service: service,
		Level: levelOf(record), Message: cut(cmp.Or(record.Body().AsString(), record.EventName()), maxLine),
		StackTrace: cut(attribute(record.Attributes(), stackKey), maxStack), Data: dataOf(record.Attributes()),
		TraceID: record.TraceID().String(), Parent: record.SpanID().String(),
	}
	if event.TraceID == "" {
		event.TraceID, event.Parent = traceIn(event.Message + " " + string(event.Data))
	}
	return event
}

func emitSpans(traces ptrace.Traces, emit Emit) {
	for _, resource := range traces.ResourceSpans().All() {
		service := cut(attribute(resource.Resource().Attributes(), serviceKey), maxAttribute)
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				emit(spanEvent(span, service))
			}
		}
	}
}

func spanEvent(span ptrace.Span, service string) timeline.Event {
	start := timeOf(span.StartTimestamp())
	event := timeline.Event{
		Time: start, Type: timeline.BackendSpan, Service: service, Name: cut(span.Name(), maxAttribute),
		DurationMS: timeline.Milliseconds(max(0, span.EndTimestamp().AsTime().Sub(start))), Data: dataOf(span.Attributes()),
		TraceID: span.TraceID().String(), ID: span.SpanID().String(), Parent: span.ParentSpanID().String(),
	}
	var exception string
	for _, happened := range span.Events().All() {
		if happened.Name() == "exception" {
			exception = attribute(happened.Attributes(), "exception.message")
			event.StackTrace = cut(attribute(happened.Attributes(), stackKey), maxStack)
		}
	}
	if span.Status().Code() == ptrace.StatusCodeError {
		event.Error = cut(cmp.Or(span.Status().Message(), exception, "error"), maxLine)
	}
	return event
}
