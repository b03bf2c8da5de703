package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/testwright/testwright/internal/timeline"
)

//go:generate go tool esbuild page/main.ts --bundle --preserve-symlinks --target=es2022 --log-level=warning --outfile=page/page.bundle.js

var (
	//go:embed page/page.bundle.js
	script string
	//go:embed page/page.css
	style string
)

// The page opens quickly because it parses only the index. Timelines wait in blocks until one is asked
// for. Sizes are in bytes.
const (
	blockSize = 512 << 10
	// plainSize of them stay uncompressed, so that a small report can be searched with grep.
	plainSize = 2 << 20
	// maxImages keeps a run in which everything failed from making a page that no browser opens.
	maxImages = 64 << 20
)

// An index is what the page shows without a timeline. page/model.ts has the same shapes.
type index struct {
	Runs         []timeline.Run `json:"runs"`
	DurationMS   float64        `json:"duration_ms"`
	Attempts     []row          `json:"attempts"`
	Tests        [][]int        `json:"tests"` // each is its attempts
	Setups       []*timing      `json:"setups"`
	Steps        []*timing      `json:"steps"`
	Overlaps     []overlap      `json:"overlaps"`
	MoreOverlaps int            `json:"more_overlaps"`
	LostImages   int            `json:"lost_images"`
}

type row struct {
	TraceID    string          `json:"id"`
	Title      string          `json:"title"`
	File       string          `json:"file"`
	Lane       string          `json:"lane"` // who ran it
	Status     timeline.Status `json:"status"`
	StartMS    float64         `json:"start_ms"` // from the report's start
	DurationMS float64         `json:"duration_ms"`
	SetupMS    float64         `json:"setup_ms"`
	Block      int             `json:"block"`
	Headline   string          `json:"headline,omitempty"`
	Expected   string          `json:"expected,omitempty"`
	Actual     string          `json:"actual,omitempty"`
	Faults     []fault         `json:"faults,omitempty"`
}

type fault struct {
	Type    timeline.Type  `json:"type"`
	Summary string         `json:"summary"`
	Match   timeline.Match `json:"match,omitempty"`
}

// A shownEvent has what the page would otherwise have to work out a second time.
type shownEvent struct {
	*timeline.Event
	Summary string `json:"summary"`
	Fault   bool   `json:"fault,omitempty"`
}

// A page is the HTML report while it is being written.
type page struct {
	sink
	index
	block         bytes.Buffer
	blocks        int
	plain, images int // bytes written so far
	compressor    *gzip.Writer
	shardOf       map[string]string
}

func writeHTML(out io.Writer, r *Report) error {
	start, end := r.span()
	p := &page{sink: sink{out: out}, shardOf: map[string]string{}}
	p.index = index{Runs: r.Runs, DurationMS: timeline.Milliseconds(end.Sub(start)), Attempts: []row{}, Tests: [][]int{}}
	for i, run := range r.Runs {
		if len(r.Runs) > 1 {
			p.shardOf[run.ID] = cmp.Or(run.Shard, fmt.Sprint("run ", i+1)) + " · "
		}
	}
	p.head()
	in := newInsights()
	err := r.each(func(i int, entry *Entry) error {
		in.add(i, &entry.Timeline)
		p.Attempts = append(p.Attempts, p.rowOf(entry, timeline.Milliseconds(entry.StartedAt.Sub(start))))
		p.addImage(i, entry.Image)
		p.addTimeline(&entry.Timeline)
		return p.err
	})
	if err != nil {
		return err
	}
	p.endBlock()
	p.conclude(r, in)
	p.text(`<script type="application/json" id="index">`)
	p.json(p.index)
	p.text("</script>\n<script>", script, "</script>\n</body>\n</html>\n")
	return p.err
}

// head allows our own script and style, and no request at all, whatever a test's name might smuggle in.
func (p *page) head() {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	p.text(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="testwright">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; base-uri 'none'; script-src `, hash(script), `; style-src `, hash(style), `">
<title>Test report</title>
<link rel="icon" href="data:,">
<style>`, style, `</style>
</head>
<body>
<noscript>This report needs JavaScript. It makes no network request.</noscript>
`)
}

func (p *page) rowOf(entry *Entry, startMS float64) row {
	r := row{
		TraceID: entry.TraceID, Title: timeline.Clip(entry.Title(), 400), File: timeline.Place(entry.FilePath, entry.Line),
		Lane: p.shardOf[entry.RunID] + strings.TrimSpace("worker "+entry.Worker), Status: entry.Status, StartMS: startMS,
		DurationMS: entry.DurationMS, SetupMS: entry.SetupMS, Block: p.blocks, Headline: entry.Headline(),
	}
	if f := entry.Failure; f != nil {
		r.Expected, r.Actual = timeline.Clip(f.Expected, 200), timeline.Clip(f.Actual, 200)
	}
	if entry.Status.IsFailure() {
		for _, e := range entry.Faults(3) {
			r.Faults = append(r.Faults, fault{e.Type, e.Summary(), e.Match})
		}
	}
	return r
}

func (p *page) addImage(attempt int, image []byte) {
	switch {
	case len(image) == 0:
	case p.images+len(image) > maxImages:
		p.LostImages++
	default:
		p.images += len(image)
		p.text(fmt.Sprintf(`<script type="image/png" id="image-%d">`, attempt), base64.StdEncoding.EncodeToString(image), "</script>\n")
	}
}

// addTimeline adds a line of JSON to the block.
func (p *page) addTimeline(t *timeline.Timeline) {
	shown := struct {
		*timeline.Attempt
		Events []shownEvent `json:"events"`
	}{&t.Attempt, make([]shownEvent, len(t.Events))}
	for i := range t.Events {
		e := &t.Events[i]
		shown.Events[i] = shownEvent{e, e.Summary(), e.IsFault()}
	}
	p.err = cmp.Or(p.err, json.NewEncoder(&p.block).Encode(shown))
	if p.block.Len() >= blockSize {
		p.endBlock()
	}
}

func (p *page) endBlock() {
	if p.plain += p.block.Len(); p.plain <= plainSize {
		p.text(fmt.Sprintf(`<script type="application/x-ndjson" id="block-%d">`, p.blocks), p.block.String())
	} else {
		p.text(fmt.Sprintf(`<script type="application/gzip" id="block-%d">`, p.blocks))
		p.compress(p.block.Bytes())
	}
	p.text("</script>\n")
	p.block.Reset()
	p.blocks++
}

// compress has no errors of its own, since a sink returns none.
func (p *page) compress(data []byte) {
	if p.compressor == nil {
		p.compressor, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	}
	encoder := base64.NewEncoder(base64.StdEncoding, &p.sink)
	p.compressor.Reset(encoder)
	_, _ = p.compressor.Write(data)
	_, _ = p.compressor.Close(), encoder.Close()
}

func (p *page) conclude(r *Report, in *insights) {
	places := make(map[*timeline.Attempt]int, len(r.Attempts))
	for i := range r.Attempts {
		places[&r.Attempts[i]] = i
	}
	tests := timeline.Tests(r.Attempts)
	for _, test := range tests {
		attempts := make([]int, len(test))
		for i, a := range test {
			attempts[i] = places[a]
		}
		p.Tests = append(p.Tests, attempts)
	}
	overlaps := in.overlaps(r.Attempts)
	p.Setups, p.Steps = in.setups.slowest(maxSlowest), in.steps.slowest(maxSlowest)
	p.Overlaps, p.MoreOverlaps = overlaps[:min(len(overlaps), maxOverlaps)], max(0, len(overlaps)-maxOverlaps)
}
