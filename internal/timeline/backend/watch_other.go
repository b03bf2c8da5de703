//go:build !linux

package backend

// A watcher never tells of a change here, and a log is only polled.
type watcher struct{ changed chan struct{} }

func newWatcher(string) *watcher { return new(watcher) }
func (*watcher) add(string)      {}
func (*watcher) close()          {}
