package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const maxDenialBytes = 32 << 20

// A supervisor answers the seccomp filter's questions. It closes the gaps in Landlock, which does not cover
// a file's mode, owner or times, and it records refusals that would otherwise look like the program's own errors.
type supervisor struct {
	group    int
	scratch  string
	denials  *os.File
	recorded int64
	launched bool
	// With helpers it is for Landlock to tell which programs may start.
	hasHelpers bool
}

// question is the kernel's struct seccomp_notif.
type question struct {
	id        uint64
	thread, _ uint32
	call, _   uint32
	_         uint64
	args      [6]uint64
}

// answer is the kernel's struct seccomp_notif_resp.
type answer struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// run serves until the last confined process has gone.
func (s *supervisor) run(handover *os.File) {
	defer closeAll(s.denials)
	listener, ok := receiveListener(handover)
	if !ok {
		return
	}
	defer func() { _ = unix.Close(listener) }()
	_, numbers := syscalls()
	names := make(map[uint32]string, len(numbers))
	for name, number := range numbers {
		names[uint32(number)] = name
	}
	for {
		// Before Linux 5.9 the listener does not hang up, hence the timeout.
		events := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		ready, err := unix.Poll(events, 1000)
		if err != nil || ready == 0 {
			if errors.Is(unix.Kill(-s.group, 0), unix.ESRCH) {
				return
			}
			continue
		}
		if events[0].Revents&unix.POLLHUP != 0 {
			return
		}
		var q question
		if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&q)) != 0 {
			continue // the caller was killed or interrupted meanwhile
		}
		a := answer{id: q.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if errno, reason := s.judge(names[q.call], &q); errno != 0 {
			a = answer{id: q.id, errno: -int32(errno)}
			s.record(int(q.thread), reason)
		}
		for ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&a)) == unix.EINTR {
			continue
		}
	}
}

func ioctl(fd int, request uintptr, data unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(data))
	return errno
}

func receiveListener(handover *os.File) (int, bool) {
	defer closeAll(handover)
	control := make([]byte, unix.CmsgSpace(4))
	for {
		_, size, _, _, err := unix.Recvmsg(int(handover.Fd()), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return 0, false
		}
		messages, err := unix.ParseSocketControlMessage(control[:size])
		if err != nil || len(messages) == 0 {
			return 0, false
		}
		fds, err := unix.ParseUnixRights(&messages[0])
		if err != nil || len(fds) == 0 {
			return 0, false
		}
		return fds[0], true
	}
}

// judge returns 0 to let the call go on, or its error and the reason to record, if any.
func (s *supervisor) judge(name string, q *question) (unix.Errno, string) {
	switch name {
	case "execve", "execveat":
		if !s.launched || s.hasHelpers {
			s.launched = true
			return 0, ""
		}
		return unix.EACCES, "starts another program"
	case "kill", "tgkill", "rt_sigqueueinfo":
		target := int(int32(q.args[0]))
		if target == 0 || target == -s.group {
			return 0, ""
		}
		if target > 0 {
			group, err := unix.Getpgid(target)
			if err != nil {
				return unix.ESRCH, ""
			}
			if group == s.group {
				return 0, ""
			}
		}
		return unix.EPERM, "sends a signal to another process"
	case "socket":
		// A stream socket is inert until it is connected or bound, and only then is its purpose known.
		family, kind := q.args[0], q.args[1]&0xf
		if kind == unix.SOCK_STREAM && (family == unix.AF_UNIX || family == unix.AF_INET || family == unix.AF_INET6) {
			return 0, ""
		}
		return unix.EACCES, "opens a network socket"
	case "connect":
		address := socketAddress(q.read(q.args[1], int(min(q.args[2], unix.SizeofSockaddrAny))))
		// The C library asks these daemons about users and groups, and reads /etc when they do not answer.
		for _, daemon := range []string{"/run/nscd/", "/run/systemd/userdb/", "/var/lib/sss/pipes/"} {
			if strings.Contains(address, daemon) {
				return unix.ENOENT, ""
			}
		}
		return unix.EACCES, "opens a network connection to " + address
	case "bind", "listen":
		return unix.EACCES, "listens for network connections"
	}
	return s.judgeFile(fileCalls[name], q)
}

func (s *supervisor) record(thread int, reason string) {
	if reason == "" || s.recorded > maxDenialBytes {
		return
	}
	pid := procField(thread, "status", "Tgid:")
	line := fmt.Appendf(nil, "%d %s\n", pid, strings.ReplaceAll(reason, "\n", " "))
	n, _ := s.denials.WriteAt(line, s.recorded)
	s.recorded += int64(n)
}

// read returns up to size bytes of the asking process's memory.
func (q *question) read(address uint64, size int) []byte {
	memory, err := unix.Open(fmt.Sprintf("/proc/%d/mem", q.thread), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(memory) }()
	data := make([]byte, size)
	n, _ := unix.Pread(memory, data, int64(address))
	return data[:max(n, 0)]
}

func socketAddress(raw []byte) string {
	if len(raw) < 4 {
		return "an unknown address"
	}
	port := binary.BigEndian.Uint16(raw[2:])
	switch family := binary.NativeEndian.Uint16(raw); {
	case family == unix.AF_INET && len(raw) >= 8:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:8])), port).String()
	case family == unix.AF_INET6 && len(raw) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:24])), port).String()
	case family == unix.AF_UNIX:
		path, _, _ := bytes.Cut(bytes.TrimPrefix(raw[2:], []byte{0}), []byte{0})
		return string(path)
	}
	return "an unknown address"
}
