package runners

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// Reading is frequent at first, so that a short run has little left to read at its end, and then slows down.
const firstInterval, lastInterval = 20 * time.Millisecond, 250 * time.Millisecond

// A Sink keeps what the adapters report. A store.Writer is one.
type Sink interface {
	Attempt(timeline.Attempt)
	Add(traceID string, event timeline.Event)
	Note(text string)
	Screenshot(traceID string, png []byte) (string, error)
	// RedactEvent also makes a marked secret known, so that it is removed from what follows.
	RedactEvent(timeline.Event) timeline.Event
}

// Follow reads the spool while the command runs, so that little is left for its end. Call the result
// when the command has exited: it reads the rest, and takes the attempts that never ended for crashed.
func (s *Spool) Follow(sink Sink) (finish func()) {
	r, c := newReader(s.folder), newCollector(s.options.Root, sink)
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for interval := firstInterval; ; interval = min(interval+time.Millisecond, lastInterval) {
			select {
			case <-time.After(interval):
				r.read(c)
				c.endRound()
			case <-stop:
				return
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
		r.read(c)
		c.finish()
	}
}

type reader struct {
	folder  string
	offsets map[string]int64 // of the first line not yet read, by file
	buffer  *bufio.Reader
}

func newReader(folder string) *reader {
	return &reader{folder: folder, offsets: map[string]int64{}, buffer: bufio.NewReaderSize(nil, 64<<10)}
}

// read takes the whole lines that have been added. It keeps no file open, since there may be thousands.
func (r *reader) read(c *collector) {
	entries, _ := os.ReadDir(r.folder) // a test may have emptied the temporary folder
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".jsonl") {
			continue
		}
		// On Windows, the size in a folder's listing lags behind a file that is open.
		path := filepath.Join(r.folder, name)
		if info, err := os.Stat(path); err == nil && info.Size() > r.offsets[name] {
			r.offsets[name] += r.readFile(path, r.offsets[name], info.Size(), c)
		}
	}
}

func (r *reader) readFile(path string, from, to int64, c *collector) (read int64) {
	file, err := os.Open(path)
	if err != nil {
		c.sink.Note("some events could not be read: " + err.Error())
		return 0
	}
	defer func() { _ = file.Close() }()
	r.buffer.Reset(io.NewSectionReader(file, from, to-from))
	for {
		line, err := r.buffer.ReadBytes('\n')
		if err != nil {
			return read // the rest is still being written, or its writer was killed
		}
		read += int64(len(line))
		var next record
		if err := json.Unmarshal(line, &next); err != nil {
			c.sink.Note("a damaged record of an adapter was left out")
			continue
		}
		c.take(&next)
	}
}
