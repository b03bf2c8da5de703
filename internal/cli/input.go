package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/testwright/testwright/internal/diag"
)

// readInput reads the file that a flag names, or stdin for "-", up to limit bytes. The name that
// it returns is for messages.
func (s *session) readInput(ctx context.Context, flag, path string, limit int64) (text, name string, err error) {
	name = path
	if path == "-" {
		name = "stdin"
	}
	var data []byte
	done := make(chan error, 1)
	// Opening or reading a pipe can block for ever, and Ctrl-C must still work.
	go func() {
		var err error
		data, err = readAtMost(path, s.stdin, limit+1)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", name, ctx.Err()
	case err = <-done:
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	at := diag.Pos{File: name}
	switch {
	case err != nil:
		return "", name, diag.At(at, "cannot be read: %w", err).Hint("--%s takes a file, or - for stdin", flag)
	case int64(len(data)) > limit:
		return "", name, diag.At(at, "is larger than the limit of %d MiB for --%s", limit>>20, flag).
			Hint("pass the part that matters, as in `tail -n 1000 FILE | testwright ... --%s -`", flag)
	}
	return string(data), name, nil
}

func readAtMost(path string, stdin io.Reader, limit int64) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(io.LimitReader(stdin, limit))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return data, errors.Join(err, file.Close())
}
