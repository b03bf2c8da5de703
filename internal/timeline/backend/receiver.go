package backend

import (
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/testwright/testwright/internal/diag"
)

const (
	maxBody = 16 << 20 // bytes, after decompression

	protobufType = "application/x-protobuf"
	jsonType     = "application/json"

	// ExportDelay is how long the SDKs are asked to batch. Their own delays are 1 to 5 s, and Playwright
	// kills its web server as soon as the last test ends.
	ExportDelay = 50 * time.Millisecond
)

// A Receiver takes logs and spans by OTLP/HTTP, on loopback.
type Receiver struct {
	URL    string
	server *http.Server
	emit   Emit
	note   func(string)
}

// Listen starts a receiver. Port 0 is any free one. note is told of each request that is refused.
func Listen(port int, emit Emit, note func(string)) (*Receiver, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, diag.New("cannot listen for OTLP: %w", err).Hint("choose another --otlp-port, or give --no-otlp")
	}
	r := &Receiver{URL: "http://" + listener.Addr().String(), emit: emit, note: note}
	r.server = &http.Server{Handler: r, ReadTimeout: time.Minute}
	go func() { _ = r.server.Serve(listener) }() // it ends with Close
	return r, nil
}

// Close stops the receiver.
func (r *Receiver) Close() { _ = r.server.Close() }

// Environ returns the variables that point an OpenTelemetry SDK here. It returns none if the user has
// pointed it elsewhere, and replaces none of theirs.
func (r *Receiver) Environ(getenv func(string) string) []string {
	if getenv("OTEL_EXPORTER_OTLP_ENDPOINT") != "" || getenv("OTEL_EXPORTER_OTLP_PROTOCOL") == "grpc" {
		return nil
	}
	delay := strconv.FormatInt(ExportDelay.Milliseconds(), 10)
	var environ []string
	for _, setting := range [][2]string{
		{"OTEL_EXPORTER_OTLP_ENDPOINT", r.URL}, {"OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf"},
		{"OTEL_BSP_SCHEDULE_DELAY", delay}, {"OTEL_BLRP_SCHEDULE_DELAY", delay},
	} {
		if getenv(setting[0]) == "" {
			environ = append(environ, setting[0]+"="+setting[1])
		}
	}
	return environ
}

type refusal struct {
	status int
	reason string
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	mediaType, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type"))
	refused := admit(request, mediaType)
	if refused == nil {
		refused = r.receive(w, request, mediaType)
	}
	status, reason := http.StatusOK, ""
	if refused != nil {
		status, reason = refused.status, refused.reason
		r.note("the OTLP receiver refused a request: " + reason)
	}
	if mediaType != protobufType {
		mediaType = jsonType
	}
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(status)
	_, _ = w.Write(answer(mediaType, reason)) // the client may have gone
}

// answer is an empty export response, or else a google.rpc.Status, whose second field is the message.
func answer(mediaType, reason string) []byte {
	switch {
	case mediaType == jsonType && reason == "":
		return []byte("{}")
	case mediaType == jsonType:
		encoded, _ := json.Marshal(map[string]string{"message": reason})
		return encoded
	case reason == "":
		return nil
	}
	const secondFieldOfBytes = 2<<3 | 2
	return append(binary.AppendUvarint([]byte{secondFieldOfBytes}, uint64(len(reason))), reason...)
}

func admit(request *http.Request, mediaType string) *refusal {
	host, _, _ := net.SplitHostPort(request.Host)
	switch path := request.URL.Path; {
	// Any page that is open in a browser can send to loopback. A browser always says so in one of these.
	case request.Header.Get("Origin") != "" || request.Header.Get("Sec-Fetch-Site") != "":
		return &refusal{http.StatusForbidden, "it came from a web page"}
	case host != "localhost" && !net.ParseIP(host).IsLoopback():
		return &refusal{http.StatusForbidden, "it was addressed to a host other than loopback"}
	case request.Method == "PRI":
		return &refusal{http.StatusHTTPVersionNotSupported, "it was gRPC, and only OTLP/HTTP is spoken here"}
	case path != "/v1/logs" && path != "/v1/traces" && path != "/v1/metrics":
		return &refusal{http.StatusNotFound, "its path was not /v1/logs or /v1/traces"}
	case request.Method != http.MethodPost:
		return &refusal{http.StatusMethodNotAllowed, "its method was not POST"}
	case mediaType != protobufType && mediaType != jsonType:
		return &refusal{http.StatusUnsupportedMediaType, "its content type was not " + protobufType + " or " + jsonType}
	}
	return nil
}

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request, mediaType string) *refusal {
	body, refused := readBody(w, request)
	if refused != nil {
		return refused
	}
	if err := r.decode(request.URL.Path, mediaType == jsonType, body); err != nil {
		return &refusal{http.StatusBadRequest, "its body was not valid OTLP"}
	}
	return nil
}

func readBody(w http.ResponseWriter, request *http.Request) ([]byte, *refusal) {
	reader := http.MaxBytesReader(w, request.Body, maxBody)
	switch strings.ToLower(request.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip":
		unzipped, err := gzip.NewReader(reader)
		if err != nil {
			return nil, &refusal{http.StatusBadRequest, "its body was not valid gzip"}
		}
		reader = http.MaxBytesReader(w, unzipped, maxBody)
	default:
		return nil, &refusal{http.StatusUnsupportedMediaType, "its encoding was not gzip"}
	}
	body, err := io.ReadAll(reader)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("its body was over %d MiB", maxBody>>20)}
	}
	if err != nil {
		return nil, &refusal{http.StatusBadRequest, "its body was cut short or damaged"}
	}
	return body, nil
}

// decode accepts metrics and drops them, since an SDK that is refused prints errors.
func (r *Receiver) decode(path string, isJSON bool, body []byte) error {
	var logReader plog.Unmarshaler = &plog.ProtoUnmarshaler{}
	var spanReader ptrace.Unmarshaler = &ptrace.ProtoUnmarshaler{}
	if isJSON {
		// pdata's own reader takes a body that stops early, or has more after it.
		if !json.Valid(body) {
			return errors.New("not JSON")
		}
		logReader, spanReader = &plog.JSONUnmarshaler{}, &ptrace.JSONUnmarshaler{}
	}
	switch path {
	case "/v1/logs":
		logs, err := logReader.UnmarshalLogs(body)
		if err == nil {
			emitLogs(logs, r.emit)
		}
		return err
	case "/v1/traces":
		traces, err := spanReader.UnmarshalTraces(body)
		if err == nil {
			emitSpans(traces, r.emit)
		}
		return err
	}
	return nil
}
