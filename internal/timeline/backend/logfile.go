package backend

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/testwright/testwright/internal/diag"
)

// tailInterval bounds how late a line with no time of its own is dated, where no watcher tells of it.
const tailInterval = 10 * time.Millisecond

// idleInterval is for a file that is watched or absent, where waking often would only take the tests' time.
const idleInterval = 100 * time.Millisecond

// markSize is how many bytes are kept from before the offset, to tell a file that was rewritten.
const markSize = 64

// A LogFile is followed from its present end, as `tail -F` does.
type LogFile struct {
	path   string
	stream *logStream
	file   *os.File // nil until the file exists
	offset int64
	mark   []byte
	found  bool

	watcher       *watcher
	stop, stopped chan struct{}
}

// FollowLog starts to follow a file, which need not exist yet.
func FollowLog(path string, emit Emit) (*LogFile, error) { return follow(path, emit, newWatcher(path)) }

// PollLog is FollowLog for a file whose lines are late already. It spares the cost of a watch.
func PollLog(path string, emit Emit) (*LogFile, error) { return follow(path, emit, new(watcher)) }

func follow(path string, emit Emit, w *watcher) (*LogFile, error) {
	l := &LogFile{path: path, watcher: w, stop: make(chan struct{}), stopped: make(chan struct{})}
	if err := l.open(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.close()
		return nil, diag.At(diag.Pos{File: path}, "cannot follow the log: %w", err)
	}
	if l.file != nil {
		l.offset, _ = l.file.Seek(0, io.SeekEnd)
		l.mark = l.readMark()
	}
	l.stream = newLogStream(filepath.Base(path), emit)
	go l.follow()
	return l, nil
}

func (l *LogFile) open() error {
	// Opening a named pipe would wait for its writer.
	if info, err := os.Stat(l.path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	file, err := os.Open(l.path)
	if err == nil {
		l.file, l.offset, l.mark, l.found = file, 0, nil, true
		l.watcher.add(l.path)
	}
	return err
}

func (l *LogFile) follow() {
	defer close(l.stopped)
	for {
		interval := idleInterval
		if l.file != nil && l.watcher.changed == nil {
			interval = tailInterval
		}
		select {
		case <-time.After(interval):
			l.poll()
		case <-l.watcher.changed:
			l.poll()
		case <-l.stop:
			return
		}
	}
}

func (l *LogFile) poll() {
	if l.file != nil {
		// Looking first leaves no moment in which the old file's last lines could be missed.
		rotated := l.isReplaced()
		l.readNew()
		if !rotated {
			return
		}
		l.stream.flush()
		_ = l.file.Close()
		l.file = nil
	}
	if l.open() == nil {
		l.readNew()
	}
}

// isReplaced is false while the name is free, since the writer may go on with the file that it has open.
func (l *LogFile) isReplaced() bool {
	named, err := os.Stat(l.path)
	held, _ := l.file.Stat()
	return err == nil && !os.SameFile(named, held)
}

func (l *LogFile) readMark() []byte {
	mark := make([]byte, min(l.offset, markSize))
	n, _ := l.file.ReadAt(mark, l.offset-int64(len(mark)))
	return mark[:n]
}

func (l *LogFile) readNew() {
	if !bytes.Equal(l.readMark(), l.mark) {
		l.stream.flush()
		l.offset, l.mark = 0, nil
	}
	if info, err := l.file.Stat(); err == nil && info.Size() > l.offset {
		n, _ := io.Copy(l.stream, io.NewSectionReader(l.file, l.offset, info.Size()-l.offset))
		l.offset += n
		l.mark = l.readMark()
	}
}

// Close reads the last lines, and reports whether the file ever existed.
func (l *LogFile) Close() (found bool) {
	close(l.stop)
	<-l.stopped
	l.poll()
	l.stream.flush()
	if l.file != nil {
		_ = l.file.Close()
	}
	l.watcher.close()
	return l.found
}
