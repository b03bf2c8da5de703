package backend

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

const levelDebug, levelInfo, levelWarn, levelError, levelFatal = "DEBUG", "INFO", "WARN", "ERROR", "FATAL"

var levelNames = map[string]string{
	"trace": levelDebug, "debug": levelDebug, "verbose": levelDebug, "dbug": levelDebug, "dbg": levelDebug,
	"info": levelInfo, "information": levelInfo, "notice": levelInfo, "inf": levelInfo,
	"warn": levelWarn, "warning": levelWarn, "wrn": levelWarn,
	"error": levelError, "err": levelError, "severe": levelError, "fail": levelError,
	"fatal": levelFatal, "critical": levelFatal, "crit": levelFatal, "panic": levelFatal, "emergency": levelFatal,
	// pino and bunyan
	"10": levelDebug, "20": levelDebug, "30": levelInfo, "40": levelWarn, "50": levelError, "60": levelFatal,
}

const levelWords = `trace|debug|info|notice|warn|warning|error|severe|fatal|critical|crit|panic`

// A level stands out by its capitals, its brackets, its key or its place. "0 errors" and /error have none.
var levelInText = lazyre.New(`(?:^|[\s\[(|.:<])(` + strings.ToUpper(levelWords) + `|ERR|WRN|INF|DBG)(?:$|[\s\]):|>])` +
	`|(?i:\[(` + levelWords + `) *\]|\b(?:level|lvl|severity)="?(\w+)|^[\d\s:.,/TZ+\[\]-]*(` + levelWords + `|fail|dbug)(?::|\t| - ))`)

var serverError = lazyre.New(`^Internal Server Error|HTTP/[\d.]+" 5\d\d\b|\b(?:GET|POST|PUT|PATCH|DELETE) /\S* 5\d\d\b`)

func levelIn(line string) string {
	if match := levelInText.FindStringSubmatch(line); match != nil {
		if level := levelNames[strings.ToLower(cmp.Or(match[1:]...))]; level != "" {
			return level
		}
	}
	if exceptionLine.MatchString(line) || serverError.MatchString(line) {
		return levelError
	}
	return ""
}

var (
	traceparent = lazyre.New(`\b00-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}\b`)
	namedTrace  = lazyre.New(`(?i)trace[\w.-]{0,3}["']?[=: ]+["']?([0-9a-f]{32})\b`)
	namedSpan   = lazyre.New(`(?i)span[\w.-]{0,3}["']?[=: ]+["']?([0-9a-f]{16})\b`)
	bareTrace   = lazyre.New(`\b[0-9a-f]{32}\b`)
)

// traceIn finds the trace and the span that a text names. A digest mistaken for a trace does no harm: it
// names no attempt, so the line is matched by its time.
func traceIn(text string) (trace, span string) {
	if trace = bareTrace.FindString(strings.ToLower(text)); trace == "" {
		return "", ""
	}
	if match := traceparent.FindStringSubmatch(text); match != nil {
		return match[1], match[2]
	}
	if match := namedTrace.FindStringSubmatch(text); match != nil {
		trace = strings.ToLower(match[1])
	}
	if match := namedSpan.FindStringSubmatch(text); match != nil {
		span = strings.ToLower(match[1])
	}
	if strings.Trim(trace, "0") == "" {
		return "", "" // what a logger writes outside any request
	}
	return trace, span
}

var timeInText = lazyre.New(`^.{0,24}?(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)[.,](\d{3,9}) ?(Z|[+-]\d\d:?\d\d)?`)

// timeIn reads a time that has its milliseconds. Whole seconds are too coarse to tell tests apart.
func timeIn(text string) time.Time {
	match := timeInText.FindStringSubmatch(text)
	if match == nil {
		return time.Time{}
	}
	layout, zone := "2006-01-02 15:04:05", strings.ReplaceAll(match[4], ":", "")
	if zone != "" {
		layout += "Z0700"
	}
	at, _ := time.ParseInLocation(layout, match[1]+" "+match[2]+"."+match[3]+zone, time.Local)
	return at
}

// believed prefers an entry's own time, since a buffered log comes late. A time in the future or long past
// is from another clock or zone.
func believed(written, arrived time.Time) time.Time {
	// A stamp is cut to the millisecond, and could then seem to come before the request that caused it.
	if lag := arrived.Sub(written); lag > time.Millisecond && lag < 10*time.Minute {
		return written.Add(time.Millisecond)
	}
	return arrived
}

func parseLine(line string, arrived time.Time, service string) timeline.Event {
	event := timeline.Event{Type: timeline.BackendLog, Service: service, Message: line}
	event.TraceID, event.Parent = traceIn(line)
	var object fields
	if line[0] == '{' && json.Unmarshal([]byte(line), &object) == nil {
		object.fill(&event, arrived)
		return event
	}
	event.Time, event.Level = believed(timeIn(line), arrived), levelIn(line)
	return event
}

// fields is a line of JSON.
type fields map[string]json.RawMessage

// take removes and returns the first of these members that is text or a number.
func (f fields) take(names ...string) string {
	for _, name := range names {
		var text string
		var number json.Number
		if json.Unmarshal(f[name], &text) == nil && text != "" || json.Unmarshal(f[name], &number) == nil && number != "" {
			delete(f, name)
			return cmp.Or(text, number.String())
		}
	}
	return ""
}

// fill knows the names that the common loggers use. The other members become the event's data.
func (f fields) fill(event *timeline.Event, arrived time.Time) {
	event.Level = levelNames[strings.ToLower(f.take("level", "severity", "levelname", "log.level", "lvl", "level_name", "@l"))]
	event.Service = cmp.Or(f.take("service", "service.name"), event.Service)
	event.StackTrace = f.take("stack", "stack_trace", "stacktrace", "exc_info", "exception", "error.stack_trace", "@x")
	for _, name := range []string{"err", "error"} {
		var cause fields
		if event.StackTrace == "" && json.Unmarshal(f[name], &cause) == nil {
			event.StackTrace = cause.take("stack", "stack_trace")
		}
	}
	stamp := f.take("time", "timestamp", "ts", "@timestamp", "asctime", "@t")
	event.Time = believed(cmp.Or(timeIn(stamp), sinceEpoch(stamp)), arrived)
	if message := f.take("msg", "message", "event", "@m", "@mt"); message != "" {
		event.Message = message
	}
	event.Data, _ = json.Marshal(f) // it was JSON a moment ago
}

// sinceEpoch reads milliseconds, or seconds with a fraction.
func sinceEpoch(stamp string) time.Time {
	number, err := strconv.ParseFloat(stamp, 64)
	switch {
	case err == nil && number > 1e12 && number < 1e13:
		return time.UnixMicro(int64(number * 1e3))
	case err == nil && number < 1e10 && strings.Contains(stamp, "."):
		return time.UnixMicro(int64(number * 1e6))
	}
	return time.Time{}
}
