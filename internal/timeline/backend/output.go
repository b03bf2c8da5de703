package backend

import (
	"io"
	"os"
	"time"
)

// An output is a pipe from a backend into a log stream.
type output struct {
	read, write *os.File
	drained     chan struct{}
}

func newOutput(stream *logStream) (*output, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &output{read, write, make(chan struct{})}
	go func() {
		defer close(o.drained)
		_, _ = io.Copy(stream, read) // it ends when either side closes
		stream.flush()
		_ = read.Close()
	}()
	return o, nil
}

// close does not wait long for the pipe's end, which a daemon that left the group may hold for ever.
func (o *output) close() {
	for range 2 {
		select {
		case <-o.drained:
			return
		case <-time.After(time.Second):
			_ = o.read.SetReadDeadline(time.Now())
		}
	}
}
