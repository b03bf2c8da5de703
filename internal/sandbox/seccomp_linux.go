package sandbox

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

// support is how much of seccomp can be used.
type support int

const (
	unfiltered support = iota
	filtered           // calls are refused by number and arguments alone
	supervised         // the caller is asked, so it can look at paths and record what it refused
)

// seccompSupport tries a listener on a thread that is then thrown away. A version number would not tell:
// a process may have only one listener, and some container runtimes and WSL have taken it.
var seccompSupport = sync.OnceValue(func() support {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return unfiltered
	}
	result := make(chan support)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // the main thread is never thrown away
			defer runtime.UnlockOSThread()
			other := make(chan support)
			go func() { runtime.LockOSThread(); other <- trySeccomp() }()
			result <- <-other
			return
		}
		result <- trySeccomp()
	}()
	return <-result
})

func trySeccomp() support {
	allowAll := []unix.SockFilter{ret(unix.SECCOMP_RET_ALLOW)}
	if unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != nil {
		return unfiltered
	}
	if listener, err := listen(allowAll); err == nil {
		_ = unix.Close(listener)
		return supervised
	}
	if _, err := install(allowAll, 0); err != nil {
		return unfiltered
	}
	return filtered
}

// listen installs a filter whose questions are read from the descriptor returned.
func listen(filter []unix.SockFilter) (int, error) {
	// The supervisor reads paths from the program's memory, which Yama can forbid even to a parent.
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if level, _ := strconv.Atoi(strings.TrimSpace(string(scope))); level > 1 {
		return 0, unix.EPERM
	}
	// Since Linux 5.19 a signal need not interrupt a call that is being judged.
	fd, err := install(filter, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if err == nil {
		return fd, nil
	}
	// TSYNC_ESRCH alone does nothing, but kernels before 5.7 reject it, and they lack parts that we need.
	return install(filter, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH)
}

func install(filter []unix.SockFilter, flags uintptr) (int, error) {
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}

func applySeccomp() error {
	level := seccompSupport()
	if level == unfiltered {
		return nil
	}
	if level == filtered {
		_, err := install(buildFilter(filtered), 0)
		return err
	}
	listener, err := listen(buildFilter(supervised))
	if err != nil {
		return err
	}
	return unix.Sendmsg(handoverFD, []byte{0}, unix.UnixRights(listener), nil, 0)
}

// syscalls returns this architecture's audit number and its system calls by name.
var syscalls = sync.OnceValues(func() (uint32, map[string]int) {
	info := arch.X86_64
	if runtime.GOARCH == "arm64" {
		info = arch.AARCH64
	}
	// Recent calls have one number on every architecture.
	numbers := map[string]int{"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466, "file_setattr": 469}
	maps.Copy(numbers, info.SyscallNames)
	return uint32(info.ID), numbers
})

// forbidden calls leave the process group, reach into other processes, bypass the filter, or make objects
// that outlive the program.
var forbidden = []string{
	"setsid", "setpgid", "ptrace", "process_vm_writev", "pidfd_getfd", "pidfd_send_signal",
	"io_uring_setup", "io_uring_enter", "io_uring_register", "unshare", "setns", "mount", "bpf",
	"add_key", "keyctl", "request_key", "shmget", "shmat", "shmctl", "semget", "semctl", "semop", "semtimedop",
	"msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink",
}

func buildFilter(level support) []unix.SockFilter {
	const (
		pass   = unix.SECCOMP_RET_ALLOW
		ask    = unix.SECCOMP_RET_USER_NOTIF
		refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
		ignore = unix.SECCOMP_RET_ERRNO // reports success and does nothing
		x32    = 0x40000000             // the same calls under other numbers
	)
	audit, numbers := syscalls()
	filter := []unix.SockFilter{
		load(4), jump(unix.BPF_JEQ, audit, 1, 0), ret(refuse),
		load(0), jump(unix.BPF_JGE, x32, 0, 1), ret(refuse),
	}
	on := func(name string, body ...unix.SockFilter) {
		if number, ok := numbers[name]; ok {
			filter = append(append(filter, jump(unix.BPF_JEQ, uint32(number), 0, uint8(len(body)))), body...)
		}
	}
	onBits := func(name string, arg int, bits, set, unset uint32) {
		on(name, load(16+8*uint32(arg)), jump(unix.BPF_JSET, bits, 0, 1), ret(set), ret(unset))
	}
	for _, name := range forbidden {
		on(name, ret(refuse))
	}
	onBits("prlimit64", 0, ^uint32(0), refuse, pass)
	// Any but a stream socket can send to an address without connecting, and so can TCP Fast Open.
	onBits("socketpair", 1, 0xf&^unix.SOCK_STREAM, refuse, pass)
	onBits("sendto", 3, unix.MSG_FASTOPEN, refuse, pass)
	onBits("sendmsg", 2, unix.MSG_FASTOPEN, refuse, pass)
	onBits("sendmmsg", 3, unix.MSG_FASTOPEN, refuse, pass)
	for _, name := range []string{"socket", "connect", "bind", "listen"} {
		if level == supervised {
			on(name, ret(ask))
		} else {
			on(name, ret(refuse))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fileCalls)) {
		switch call := fileCalls[name]; {
		case level == supervised && call.openFlags != 0:
			onBits(name, call.openFlags, unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT|unix.O_TRUNC, ask, pass)
		case level == supervised:
			on(name, ret(ask))
		case call.metadata: // refusing would break copying a file inside the scratch folder
			on(name, ret(ignore))
		case name == "truncate" && landlockVersion() < 3:
			on(name, ret(refuse))
		}
	}
	if level == supervised {
		for _, name := range []string{"execve", "execveat", "kill", "tgkill", "rt_sigqueueinfo"} {
			on(name, ret(ask))
		}
	}
	return append(filter, ret(pass))
}

// load reads a word of struct seccomp_data: the call at 0, the architecture at 4, the arguments from 16.
func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func jump(test uint16, value uint32, skipIfTrue, skipIfFalse uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: skipIfTrue, Jf: skipIfFalse}
}

func ret(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}
