package backend

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A watcher tells of a write at once. Polling alone could date a line in the test after its own.
// Whatever fails here leaves the polling to do the work.
type watcher struct {
	descriptor int
	events     *os.File
	changed    chan struct{}
}

func newWatcher(path string) *watcher {
	descriptor, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	w := &watcher{descriptor: descriptor}
	if err != nil {
		return w
	}
	_, _ = unix.InotifyAddWatch(descriptor, filepath.Dir(path), unix.IN_CREATE|unix.IN_MOVED_TO)
	w.events, w.changed = os.NewFile(uintptr(descriptor), "inotify"), make(chan struct{}, 1)
	go func() {
		for buffer := make([]byte, 4096); ; {
			if _, err := w.events.Read(buffer); err != nil {
				return
			}
			select {
			case w.changed <- struct{}{}:
			default:
			}
		}
	}()
	return w
}

// add watches the file that has this name now.
func (w *watcher) add(path string) {
	if w.events != nil {
		_, _ = unix.InotifyAddWatch(w.descriptor, path, unix.IN_MODIFY)
	}
}

// close does not wait, because the kernel takes some milliseconds to let go of the watches.
func (w *watcher) close() {
	if w.events != nil {
		go func() { _ = w.events.Close() }()
	}
}
