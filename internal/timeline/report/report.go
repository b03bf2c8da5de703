// Package report writes runs as HTML, JSON, JUnit or CTRF, and reads its own JSON back to merge shards.
// It holds only a few timelines at a time, however many there are.
package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/shard"
	"github.com/testwright/testwright/internal/timeline"
)

// A Report is what every format is written from.
type Report struct {
	Runs     []timeline.Run
	Attempts []timeline.Attempt
	// Entries yields one for each of Attempts that is wanted, in order.
	Entries func(wanted func(*timeline.Attempt) bool) iter.Seq2[*Entry, error]
}

// An Entry is an attempt with all that is known of it.
type Entry struct {
	timeline.Timeline
	// Image is the failure's screenshot. It travels in the report, since shards run on other machines.
	Image []byte `json:"screenshot_base64,omitempty"`
}

// A Format is a way to write a report.
type Format struct {
	Name string
	// Stem and Extension make its file's name in a folder.
	Stem, Extension string
	Write           func(io.Writer, *Report) error
}

var formats = []Format{
	{"html", "report", ".html", writeHTML},
	{"json", "report", ".json", writeJSON},
	{"junit", "junit", ".xml", writeJUnit},
	{"ctrf", "ctrf-report", ".json", writeCTRF},
}

// FormatNames lists the formats, the default first.
func FormatNames() []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	return names
}

// FormatFor returns the named format. With no name it goes by the extension of out, and then is HTML.
func FormatFor(name, out string) (Format, error) {
	for _, format := range formats {
		if format.Name == name || name == "" && strings.HasSuffix(strings.ToLower(out), format.Extension) {
			return format, nil
		}
	}
	if name == "" {
		return formats[0], nil
	}
	return Format{}, diag.New("unknown report format %q", name).Hint("the formats are %s", strings.Join(FormatNames(), ", "))
}

// FileName keeps shards apart, so that their reports can be gathered in one folder.
func (f Format) FileName(r *Report) string {
	if len(r.Runs) == 1 {
		if s, _ := shard.Parse(r.Runs[0].Shard); s.Count > 0 {
			return f.Stem + "-" + strings.Replace(s.String(), "/", "-of-", 1) + f.Extension
		}
	}
	return f.Stem + f.Extension
}

// signature is near the start of each format.
var signature = lazyre.New(`(content=|name=|"format":|"generatedBy": )"testwright(-report)?"`)

// IsOurs reports whether a file is a report, and so may be replaced.
func IsOurs(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return signature.Compiled().MatchReader(bufio.NewReader(io.LimitReader(file, 200)))
}

// Summary counts the tests.
func (r *Report) Summary() timeline.Summary { return timeline.Summarize(timeline.Tests(r.Attempts)) }

// span is from the first start to the last end. No format holds the time of its writing, so the same
// runs give the same bytes.
func (r *Report) span() (start, end time.Time) {
	extend := func(from, to time.Time) {
		if start.IsZero() || from.Before(start) {
			start = from
		}
		if to.After(end) {
			end = to
		}
	}
	for _, run := range r.Runs {
		extend(run.StartedAt, cmp.Or(run.CompletedAt, run.StartedAt))
	}
	for _, a := range r.Attempts {
		extend(a.StartedAt, a.End())
	}
	return start, end
}

func everything(*timeline.Attempt) bool { return true }

// each visits the entries. They are read by another goroutine, since that is about half of the work.
func (r *Report) each(visit func(index int, entry *Entry) error) error {
	entries, stop := make(chan *Entry, 4), make(chan struct{})
	var unread error
	go func() {
		defer close(entries)
		for entry, err := range r.Entries(everything) {
			if unread = err; err != nil {
				return
			}
			select {
			case entries <- entry:
			case <-stop:
				return
			}
		}
	}()
	var failed error
	index := 0
	for entry := range entries {
		if failed != nil {
			continue
		}
		if failed = visit(index, entry); failed != nil {
			close(stop)
		}
		index++
	}
	return cmp.Or(failed, unread)
}

// A sink remembers its first error, so that writing needs no checks.
type sink struct {
	out io.Writer
	err error
}

func (s *sink) Write(data []byte) (int, error) {
	if s.err == nil {
		_, s.err = s.out.Write(data)
	}
	return len(data), nil
}

func (s *sink) text(parts ...string) {
	for _, part := range parts {
		_, _ = s.Write([]byte(part))
	}
}

// json writes a value and a newline. It escapes < and >, so the value cannot end a script element.
func (s *sink) json(value any) {
	if err := json.NewEncoder(s).Encode(value); s.err == nil {
		s.err = err
	}
}

// maxFaults is how many of an attempt's faults a summary of its failure lists.
const maxFaults = 5

// faultLines lists, by trace id, the faults of the attempts that failed.
func (r *Report) faultLines() (map[string][]string, error) {
	lines := map[string][]string{}
	for entry, err := range r.Entries(func(a *timeline.Attempt) bool { return a.Status.IsFailure() }) {
		if err != nil {
			return nil, err
		}
		for _, e := range entry.Faults(maxFaults) {
			line := string(e.Type) + " " + e.Summary()
			if e.Match != "" {
				line += " (match: " + string(e.Match) + ")"
			}
			lines[entry.TraceID] = append(lines[entry.TraceID], line)
		}
	}
	return lines, nil
}

// failureText is all that an attempt's failure says, for formats that have one field for it.
func failureText(a *timeline.Attempt) string {
	f := a.Failure
	if f == nil {
		return a.Headline()
	}
	lines := []string{cmp.Or(f.Message, f.Assertion)}
	for _, detail := range [][2]string{{"expected: ", f.Expected}, {"actual: ", f.Actual}, {"at ", timeline.Place(f.File, f.Line)}, {"page: ", f.URL}, {"\n", f.StackTrace}} {
		if detail[1] != "" {
			lines = append(lines, detail[0]+detail[1])
		}
	}
	return strings.Join(lines, "\n")
}
