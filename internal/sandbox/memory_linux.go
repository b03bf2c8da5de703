package sandbox

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	memoryInterval = 50 * time.Millisecond
	maxProcesses   = 256
)

// watchMemory kills the largest process whenever all together hold more than limit bytes. A limit on the
// address space would be exact, but NumPy and Node reserve far more than they use.
func watchMemory(p *Process, limit int64) {
	root := p.Pid()
	members := descendants
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		members = groupMembers
	}
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for {
		select {
		case <-p.done:
			return
		case <-ticker.C:
		}
		pids := members(root)
		if len(pids) > maxProcesses {
			p.killFor(fmt.Errorf("started more than %d processes", maxProcesses))
			return
		}
		if total, _ := measure(pids, resident); limit == 0 || total <= limit {
			continue
		}
		switch total, largest := measure(pids, proportional); {
		case total <= limit:
		case largest == root:
			p.killFor(fmt.Errorf("used more than %d MB of memory", limit>>20))
			return
		default:
			if group, err := unix.Getpgid(largest); err == nil && group == root {
				_ = unix.Kill(largest, unix.SIGKILL)
			}
		}
	}
}

func measure(pids []int, size func(pid int) int64) (total int64, largest int) {
	most := int64(-1)
	for _, pid := range pids {
		n := size(pid)
		total += n
		if n > most {
			most, largest = n, pid
		}
	}
	return total, largest
}

// resident is quick to read, but counts pages that forks share once for each fork.
func resident(pid int) int64 { return procField(pid, "status", "VmRSS:") << 10 }

func proportional(pid int) int64 {
	if kilobytes := procField(pid, "smaps_rollup", "Pss:"); kilobytes > 0 {
		return kilobytes << 10
	}
	return resident(pid)
}

// procField returns the number after label in a file of /proc/pid, or 0.
func procField(pid int, file, label string) int64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(text), "\n"+label)
	var n int64
	_, _ = fmt.Sscan(rest, &n)
	return n
}

func descendants(root int) []int {
	pids := []int{root}
	for i := 0; i < len(pids) && len(pids) <= maxProcesses; i++ {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pids[i]))
		for _, thread := range threads {
			children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/children", pids[i], thread.Name()))
			for field := range strings.FieldsSeq(string(children)) {
				if pid, err := strconv.Atoi(field); err == nil {
					pids = append(pids, pid)
				}
			}
		}
	}
	return pids
}

// groupMembers serves kernels that do not list a process's children.
func groupMembers(root int) []int {
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if group, err := unix.Getpgid(pid); err == nil && group == root {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
