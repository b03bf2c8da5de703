package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/testwright/testwright/internal/timeline"
)

const (
	batchSize   = 1000 // spans and logs
	sendLimit   = 30 * time.Second
	testService = "testwright"
)

// Forward sends timelines to an OTLP/HTTP endpoint: each attempt as a trace, with its steps, its requests and
// the backend's spans under it, and the other events as logs. headers has the form of OTEL_EXPORTER_OTLP_HEADERS.
func Forward(ctx context.Context, endpoint *url.URL, headers string, timelines iter.Seq2[*timeline.Timeline, error]) error {
	b := newBatch()
	for t, err := range timelines {
		if err != nil {
			return err
		}
		b.add(t)
		if b.size >= batchSize {
			if err := b.send(ctx, endpoint, headers); err != nil {
				return err
			}
			b = newBatch()
		}
	}
	return b.send(ctx, endpoint, headers)
}

type batch struct {
	traces ptrace.Traces
	logs   plog.Logs
	// These are by service.
	spans   map[string]ptrace.SpanSlice
	records map[string]plog.LogRecordSlice
	size    int
}

func newBatch() *batch {
	return &batch{traces: ptrace.NewTraces(), logs: plog.NewLogs(), spans: map[string]ptrace.SpanSlice{}, records: map[string]plog.LogRecordSlice{}}
}

func traceID(text string) (id pcommon.TraceID) {
	decoded, _ := hex.DecodeString(text)
	copy(id[:], decoded)
	return id
}

// spanID takes the first half of a trace id, which is how an attempt gets its root span.
func spanID(text string) (id pcommon.SpanID) {
	decoded, _ := hex.DecodeString(text)
	copy(id[:], decoded)
	return id
}

func put(attributes pcommon.Map, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			attributes.PutStr(pair[0], pair[1])
		}
	}
}

func putData(attributes pcommon.Map, data json.RawMessage) {
	var members map[string]any
	if json.Unmarshal(data, &members) != nil || attributes.FromRaw(members) != nil {
		put(attributes, "testwright.data", string(data))
	}
}

func (b *batch) add(t *timeline.Timeline) {
	root := b.addSpan(t.TraceID, timeline.Event{Time: t.StartedAt, DurationMS: t.DurationMS, Name: t.TestName, ID: t.TraceID})
	put(root.Attributes(), "test.case.name", t.TestName, "test.suite.name", t.SuiteName, "code.file.path", t.FilePath,
		"testwright.status", string(t.Status), "testwright.run_id", t.RunID)
	if t.Failure != nil {
		fail(root, t.Failure.Message)
	}
	if t.ParentTraceID != "" {
		link := root.Links().AppendEmpty()
		link.SetTraceID(traceID(t.ParentTraceID))
		link.SetSpanID(spanID(t.ParentTraceID))
	}
	for _, event := range t.Events {
		// What was matched by time is a guess, and elsewhere it would pass for a fact.
		if event.Match != "" && event.Match != timeline.ByTraceID {
			continue
		}
		event.Parent = cmp.Or(event.Parent, t.TraceID)
		switch {
		case event.Type == timeline.Request:
			event.Name = event.Method
			span := b.addSpan(t.TraceID, event)
			span.SetKind(ptrace.SpanKindClient)
			put(span.Attributes(), "http.request.method", event.Method, "url.full", event.URL)
			if event.Status != 0 {
				span.Attributes().PutInt("http.response.status_code", int64(event.Status))
			}
			if event.Status >= 400 {
				fail(span, http.StatusText(event.Status))
			}
		case event.Type == timeline.Step || event.Type == timeline.BackendSpan || event.Type.IsAction():
			b.addSpan(t.TraceID, event)
		case slices.Contains(logTypes, event.Type):
			b.addLog(t.TraceID, event)
		}
	}
}

var logTypes = []timeline.Type{timeline.BackendLog, timeline.Console, timeline.PageError, timeline.AssertionFailed, timeline.Custom}

func fail(span ptrace.Span, message string) {
	span.Status().SetCode(ptrace.StatusCodeError)
	span.Status().SetMessage(message)
}

func (b *batch) addSpan(trace string, event timeline.Event) ptrace.Span {
	service := cmp.Or(event.Service, testService)
	if _, known := b.spans[service]; !known {
		resource := b.traces.ResourceSpans().AppendEmpty()
		put(resource.Resource().Attributes(), serviceKey, service)
		b.spans[service] = resource.ScopeSpans().AppendEmpty().Spans()
	}
	b.size++
	span := b.spans[service].AppendEmpty()
	span.SetTraceID(traceID(trace))
	span.SetSpanID(spanID(cmp.Or(event.ID, timeline.NewID())))
	span.SetParentSpanID(spanID(event.Parent))
	span.SetName(event.Name)
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(event.Time))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(event.End()))
	putData(span.Attributes(), event.Data)
	put(span.Attributes(), stackKey, event.StackTrace)
	if event.Error != "" {
		fail(span, event.Error)
	}
	return span
}

var severities = map[string]plog.SeverityNumber{
	levelDebug: plog.SeverityNumberDebug, levelInfo: plog.SeverityNumberInfo, levelWarn: plog.SeverityNumberWarn,
	levelError: plog.SeverityNumberError, levelFatal: plog.SeverityNumberFatal,
}

func (b *batch) addLog(trace string, event timeline.Event) {
	service := cmp.Or(event.Service, testService)
	if _, known := b.records[service]; !known {
		resource := b.logs.ResourceLogs().AppendEmpty()
		put(resource.Resource().Attributes(), serviceKey, service)
		b.records[service] = resource.ScopeLogs().AppendEmpty().LogRecords()
	}
	level := cmp.Or(event.Level, levelInfo)
	if event.Type == timeline.AssertionFailed || event.Type == timeline.PageError {
		level = levelError
	}
	b.size++
	record := b.records[service].AppendEmpty()
	record.SetTraceID(traceID(trace))
	record.SetSpanID(spanID(event.Parent))
	record.SetTimestamp(pcommon.NewTimestampFromTime(event.Time))
	record.SetSeverityText(level)
	record.SetSeverityNumber(severities[level])
	record.Body().SetStr(cmp.Or(event.Message, event.Name))
	putData(record.Attributes(), event.Data)
	put(record.Attributes(), "testwright.type", string(event.Type), stackKey, event.StackTrace)
}

// errNoSuchPath is how an endpoint for traces alone, such as Jaeger's, answers logs.
var errNoSuchPath = errors.New("it answered 404 Not Found")

func (b *batch) send(ctx context.Context, endpoint *url.URL, headers string) error {
	if len(b.spans) == 0 {
		return nil
	}
	body, err := new(ptrace.ProtoMarshaler).MarshalTraces(b.traces)
	if err == nil {
		err = post(ctx, endpoint.JoinPath("v1/traces"), headers, body)
	}
	if err != nil || len(b.records) == 0 {
		return err
	}
	if body, err = new(plog.ProtoMarshaler).MarshalLogs(b.logs); err == nil {
		err = post(ctx, endpoint.JoinPath("v1/logs"), headers, body)
	}
	if errors.Is(err, errNoSuchPath) {
		return nil
	}
	return err
}

// A redirect is not followed, since it would take the user's keys to wherever it points.
var forwarder = &http.Client{Timeout: sendLimit, CheckRedirect: prober.CheckRedirect}

func post(ctx context.Context, address *url.URL, headers string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	for pair := range strings.SplitSeq(headers, ",") {
		if name, value, found := strings.Cut(pair, "="); found {
			unescaped, _ := url.PathUnescape(value)
			request.Header.Set(strings.TrimSpace(name), strings.TrimSpace(cmp.Or(unescaped, value)))
		}
	}
	request.Header.Set("Content-Type", protobufType)
	response, err := forwarder.Do(request)
	if err != nil {
		return errors.Unwrap(err) // the caller names the address
	}
	_ = response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound:
		return errNoSuchPath
	case response.StatusCode >= 300:
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}
