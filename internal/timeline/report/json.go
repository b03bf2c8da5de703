package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
)

// The JSON report says what it is. A new field does not change the version; a new meaning does.
const (
	jsonFormat  = "testwright-report"
	jsonVersion = 1
)

// writeJSON puts each test on a line of its own.
func writeJSON(out io.Writer, r *Report) error {
	s := &sink{out: out}
	s.text(fmt.Sprintf(`{"format":%q,"version":%d,`, jsonFormat, jsonVersion), "\n", `"runs":`)
	s.json(r.Runs)
	s.text(`,"summary":`)
	s.json(r.Summary())
	s.text(`,"tests":[`, "\n")
	err := r.each(func(index int, entry *Entry) error {
		if index > 0 {
			s.text(",")
		}
		s.json(entry)
		return s.err
	})
	s.text("]}\n")
	return cmp.Or(err, s.err)
}

// A header is a JSON report without its tests.
type header struct {
	format  string
	version int
	runs    []timeline.Run
}

var errStopped = errors.New("stopped")

// readJSON decodes a report's tests one by one. Its fields may be in any order, as jq leaves them.
func readJSON[T any](path string, visit func(*T) bool) (header, error) {
	var h header
	file, err := os.Open(path)
	if err != nil {
		return h, diag.At(diag.Pos{File: path}, "cannot read the report: %w", cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = file.Close() }()
	in := bufio.NewReaderSize(file, 1<<16)
	start, _ := in.Peek(3) // an error shows again below
	switch {
	case bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")):
		return h, diag.At(diag.Pos{File: path}, "the file is in UTF-16, and a report is in UTF-8").
			Hint("write it with --out; PowerShell's > changes the encoding")
	case string(start) == "\ufeff":
		_, _ = in.Discard(len(start))
	}
	decoder := json.NewDecoder(in)
	err = readFields(decoder, &h, visit)
	if errors.Is(err, errStopped) {
		return h, nil
	}
	return h, h.explain(path, err, decoder.InputOffset())
}

func readFields[T any](decoder *json.Decoder, h *header, visit func(*T) bool) error {
	if err := expect(decoder, '{'); err != nil {
		return err
	}
	hasTests := false
	for decoder.More() {
		name, err := decoder.Token()
		switch name {
		case nil:
		case "format":
			err = decoder.Decode(&h.format)
		case "version":
			err = decoder.Decode(&h.version)
		case "runs":
			err = decoder.Decode(&h.runs)
		case "tests":
			hasTests, err = true, readList(decoder, visit)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if err := expect(decoder, '}'); err != nil {
		return err
	}
	if _, err := decoder.Token(); err != io.EOF {
		return errors.New("more follows its end")
	}
	if !hasTests || len(h.runs) == 0 || h.version < 1 {
		return errors.New("it lacks its version, runs or tests")
	}
	return nil
}

func readList[T any](decoder *json.Decoder, visit func(*T) bool) error {
	if err := expect(decoder, '['); err != nil {
		return err
	}
	for decoder.More() {
		item := new(T)
		if err := decoder.Decode(item); err != nil {
			return err
		}
		if !visit(item) {
			return errStopped
		}
	}
	return expect(decoder, ']')
}

func expect(decoder *json.Decoder, want json.Delim) error {
	token, err := decoder.Token()
	if err == nil && token != want {
		return fmt.Errorf("expected %v", want)
	}
	return err
}

func (h header) explain(path string, err error, offset int64) error {
	at := diag.Pos{File: path}
	switch {
	case h.format != jsonFormat:
		return diag.At(at, "this is not a JSON report of testwright").Hint("write each shard's with `testwright report --format json --out DIR`")
	case h.version > jsonVersion:
		return diag.At(at, "the report has version %d, and this testwright reads up to %d", h.version, jsonVersion).Hint("upgrade testwright")
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return diag.At(at, "the report is cut short").Hint("copy it again from the job that wrote it")
	case err != nil:
		return diag.At(at, "the report is damaged after byte %d: %w", offset, err).Hint("copy it again from the job that wrote it")
	}
	return nil
}
