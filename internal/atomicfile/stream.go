package atomicfile

import (
	"bufio"
	"io"
	"os"
)

// Stream is Write for content that is too large to hold. An error of fill's own comes back as it is.
func Stream(path string, fill func(io.Writer) error) error {
	var filling error
	err := replace(path, func(file *os.File) error {
		buffered := bufio.NewWriterSize(file, 1<<16)
		filling = fill(buffered)
		// A write that failed fails the flush too.
		if err := buffered.Flush(); err != nil {
			filling = nil
			return err
		}
		return filling
	})
	if filling != nil {
		return filling
	}
	return unwritten(path, err)
}
