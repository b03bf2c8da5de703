package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const hostile = `</script><img src=x onerror="window.ran=1"><!--<script> ]]> &amp;` + "\x1b\x00\u2028"

func at(ms int) time.Time { return time.Date(2026, 1, 2, 3, 4, 5, ms*1e6, time.UTC) }

func reportOf(runs []timeline.Run, entries ...Entry) *Report {
	r := &Report{Runs: runs, Entries: func(wanted func(*timeline.Attempt) bool) iter.Seq2[*Entry, error] {
		return func(yield func(*Entry, error) bool) {
			for _, entry := range entries {
				if wanted(&entry.Attempt) && !yield(&entry, nil) {
					return
				}
			}
		}
	}}
	for _, entry := range entries {
		r.Attempts = append(r.Attempts, entry.Attempt)
	}
	return r
}

// sample reads the first version of the JSON report, which must always be readable.
func sample(t *testing.T) *Report {
	t.Helper()
	r, err := Merge([]string{"testdata/v1.json"})
	testkit.Must(t, err)
	return r
}

func entriesOf(t *testing.T, r *Report) []Entry {
	t.Helper()
	var entries []Entry
	for entry, err := range r.Entries(everything) {
		testkit.Must(t, err)
		entries = append(entries, *entry)
	}
	return entries
}

func written(t *testing.T, r *Report, name string) []byte {
	t.Helper()
	format, err := FormatFor(name, "")
	testkit.Must(t, err)
	var out bytes.Buffer
	testkit.Must(t, format.Write(&out, r))
	return out.Bytes()
}

func saved(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	testkit.Must(t, os.WriteFile(path, data, 0o644))
	return path
}

func withHostileText(t *testing.T) *Report {
	r := sample(t)
	r.Runs[0].Command, r.Runs[0].Notes = []string{hostile}, []string{hostile}
	return reportOf(r.Runs, append(entriesOf(t, r), Entry{Timeline: timeline.Timeline{
		Attempt: timeline.Attempt{
			TraceID: `x"/<b>`, TestName: hostile, FilePath: hostile, Worker: hostile, Status: timeline.Failed, StartedAt: at(0), DurationMS: 10,
			Failure: &timeline.Failure{Message: hostile, Expected: hostile, Actual: "a" + hostile, StackTrace: hostile, URL: "javascript:window.ran=1"},
		},
		Events: []timeline.Event{
			{Time: at(1), Type: timeline.Step, Name: hostile, DurationMS: 5},
			{Time: at(2), Type: timeline.BackendLog, Level: "ERROR", Message: hostile},
			{Time: at(3), Type: "constructor", Category: hostile, Match: "constructor"},
		},
	}})...)
}

func TestGoldenFiles(t *testing.T) {
	for format, name := range map[string]string{"junit": "testdata/junit.xml", "ctrf": "testdata/ctrf.json"} {
		got := written(t, sample(t), format)
		if *update {
			testkit.Must(t, os.WriteFile(name, got, 0o644))
		}
		if want, _ := os.ReadFile(name); !bytes.Equal(got, want) {
			t.Error(udiff.Unified(name, "written", string(want), string(got)))
		}
	}
}

func TestEveryFormatSurvivesJSONAndIsRecognised(t *testing.T) {
	direct := withHostileText(t)
	again, err := Merge([]string{saved(t, written(t, direct, "json"))})
	testkit.Must(t, err)
	for _, format := range FormatNames() {
		if data := written(t, direct, format); !bytes.Equal(data, written(t, again, format)) || !IsOurs(saved(t, data)) {
			t.Errorf("%s differs after a round trip, or is not known as ours", format)
		}
	}
	if IsOurs(saved(t, []byte(`{"name": "testwright"}`))) {
		t.Error("a package.json passed for a report")
	}
}

func TestJUnitIsWellFormedWhateverTheText(t *testing.T) {
	var parsed struct {
		Names []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	testkit.Must(t, xml.Unmarshal(written(t, withHostileText(t), "junit"), &parsed))
	if want := strings.NewReplacer("\x1b", "\ufffd", "\x00", "\ufffd").Replace(hostile); parsed.Names[len(parsed.Names)-1].Name != want {
		t.Errorf("got %q", parsed.Names)
	}
}

func TestCTRFFitsItsPublishedSchema(t *testing.T) {
	published, err := os.ReadFile(filepath.Join(os.Getenv("TESTWRIGHT_TEST_TOOLS"), "ctrf/package/dist/ctrf-schema-0.0.json"))
	if err != nil {
		t.Fatalf("the schema is not installed; run scripts/test --env: %v", err)
	}
	var schema jsonschema.Schema
	testkit.Must(t, json.Unmarshal(published, &schema))
	resolved, err := schema.Resolve(nil)
	testkit.Must(t, err)
	for _, r := range []*Report{withHostileText(t), reportOf(sample(t).Runs)} {
		var document map[string]any
		testkit.Must(t, json.Unmarshal(written(t, r, "ctrf"), &document))
		testkit.Must(t, resolved.Validate(document))
		if document["unknown"] = 1; resolved.Validate(document) == nil {
			t.Error("the schema refuses nothing")
		}
	}
}

func TestMerge(t *testing.T) {
	entries := entriesOf(t, sample(t))
	shard := func(id, label string, entries ...Entry) string {
		return string(written(t, reportOf([]timeline.Run{{ID: id, Shard: label}}, entries...), "json"))
	}
	one, two, empty := shard("a", "1/3", entries[:2]...), shard("b", "2/3", entries[2:]...), shard("c", "3/3")
	var fields map[string]any
	testkit.Must(t, json.Unmarshal([]byte(two), &fields))
	fields["later_field"] = []int{1}
	sorted, _ := json.MarshalIndent(fields, "", "\t")
	all := fmt.Sprint("a b c: ", len(entries))
	for _, c := range []struct {
		want  string
		files []string
	}{
		{all, []string{empty, two, one}},
		{all, []string{one, "\ufeff" + strings.ReplaceAll(string(sorted), "\n", "\r\n"), empty}},
		{"x y: 0", []string{shard("y", ""), shard("x", "")}},
		{"shard 2/3 is missing", []string{one, empty}},
		{"2 shards are missing, among them 2/3, 3/3", []string{one}},
		{"the run a is also in", []string{one, two, empty, one}},
		{"shard 1/3 is also in", []string{one, two, empty, shard("d", "1/3")}},
		{"this is shard 2/2", []string{one, shard("d", "2/2")}},
		{`"4/3" is not a shard`, []string{shard("d", "4/3")}},
		{"cut short", []string{one[:len(one)-200]}},
		{"cut short", []string{one[:len(one)-3]}},
		{"more follows its end", []string{one + two}},
		{"damaged after byte", []string{strings.Replace(one, `"retry_count":0`, `"retry_count":"0"`, 1)}},
		{"upgrade testwright", []string{strings.Replace(one, `"version":1`, `"version":2`, 1)}},
		{`tests[1] has the unknown status "Failed"`, []string{strings.Replace(one, `"status":"failed"`, `"status":"Failed"`, 1)}},
		{"UTF-16", []string{"\xff\xfe{\x00"}},
		{"not a JSON report", []string{`{"success": true, "tests": []}`}},
		{"not a JSON report", []string{""}},
	} {
		var paths []string
		for _, file := range c.files {
			paths = append(paths, saved(t, []byte(file)))
		}
		r, err := Merge(paths)
		got := fmt.Sprint(err, diag.HintOf(err))
		if err == nil {
			var ids []string
			for _, run := range r.Runs {
				ids = append(ids, run.ID)
			}
			got = fmt.Sprint(strings.Join(ids, " "), ": ", len(entriesOf(t, r)))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestErrorsOfReadingAndWritingComeBack(t *testing.T) {
	for _, format := range formats {
		r := sample(t)
		unwritten := format.Write(fullDisk{}, r)
		r.Entries = func(func(*timeline.Attempt) bool) iter.Seq2[*Entry, error] {
			return func(yield func(*Entry, error) bool) { yield(nil, io.ErrNoProgress) }
		}
		if unread := format.Write(io.Discard, r); !errors.Is(unwritten, io.ErrShortWrite) || !errors.Is(unread, io.ErrNoProgress) {
			t.Errorf("%s gave %v and %v", format.Name, unwritten, unread)
		}
	}
}

func TestConcurrentKeepsJustThoseThatOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var attempts []timeline.Attempt
		var all, want []int
		for i := range rapid.IntRange(1, 8).Draw(t, "attempts") {
			start := at(rapid.IntRange(0, 30).Draw(t, "start"))
			attempts, all = append(attempts, timeline.Attempt{StartedAt: start, DurationMS: float64(rapid.IntRange(1, 10).Draw(t, "ms"))}), append(all, i)
		}
		for i, a := range attempts {
			if slices.ContainsFunc(all, func(j int) bool {
				return i != j && a.StartedAt.Before(attempts[j].End()) && attempts[j].StartedAt.Before(a.End())
			}) {
				want = append(want, i)
			}
		}
		if got := slices.Sorted(slices.Values(concurrent(all, attempts))); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestPageInARealBrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	r := withHostileText(t)
	entries := entriesOf(t, r)
	// Enough to need compressed blocks, and several pages of the lists.
	for i := range 200 {
		filler := timeline.Timeline{Attempt: timeline.Attempt{TraceID: fmt.Sprint("filler", i), TestName: fmt.Sprint("filler ", i), Status: timeline.Passed, StartedAt: at(0)}}
		for j := range 1 + i/199*400 {
			filler.Events = append(filler.Events, timeline.Event{Time: at(j), Type: timeline.Console, Message: fmt.Sprint("é line ", j, " of ", i), StackTrace: strings.Repeat("x", 12_000)})
		}
		entries = append(entries, Entry{Timeline: filler})
	}
	page := written(t, reportOf(r.Runs, entries...), "html")
	if !bytes.Contains(page, []byte(`type="application/gzip"`)) {
		t.Error("nothing was compressed")
	}
	name, _ := json.Marshal(hostile)
	if out, err := exec.Command("node", "testdata/page.mjs", testkit.ReplayBrowser(t), saved(t, page), string(name)).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
