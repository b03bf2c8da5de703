package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// A fileCall says how a system call names its file. Its first argument is a descriptor, a path, or a
// descriptor that the path in the second is relative to.
type fileCall struct {
	fd, path  bool
	metadata  bool // it changes the mode, owner, times or attributes, which Landlock does not see
	noFollow  bool // it acts on a symbolic link itself
	atFlags   int  // the argument that may hold AT_SYMLINK_NOFOLLOW, if not 0
	openFlags int  // the argument that holds open's flags, if not 0
}

var fileCalls = map[string]fileCall{
	"open":          {path: true, openFlags: 1},
	"openat":        {fd: true, path: true, openFlags: 2},
	"creat":         {path: true},
	"truncate":      {path: true},
	"mknod":         {path: true, noFollow: true},
	"mknodat":       {fd: true, path: true, noFollow: true},
	"chmod":         {metadata: true, path: true},
	"chown":         {metadata: true, path: true},
	"utime":         {metadata: true, path: true},
	"utimes":        {metadata: true, path: true},
	"setxattr":      {metadata: true, path: true},
	"removexattr":   {metadata: true, path: true},
	"lchown":        {metadata: true, path: true, noFollow: true},
	"lsetxattr":     {metadata: true, path: true, noFollow: true},
	"lremovexattr":  {metadata: true, path: true, noFollow: true},
	"fchmod":        {metadata: true, fd: true},
	"fchown":        {metadata: true, fd: true},
	"fsetxattr":     {metadata: true, fd: true},
	"fremovexattr":  {metadata: true, fd: true},
	"fchmodat":      {metadata: true, fd: true, path: true},
	"futimesat":     {metadata: true, fd: true, path: true},
	"fchmodat2":     {metadata: true, fd: true, path: true, atFlags: 3},
	"fchownat":      {metadata: true, fd: true, path: true, atFlags: 4},
	"utimensat":     {metadata: true, fd: true, path: true, atFlags: 3},
	"setxattrat":    {metadata: true, fd: true, path: true, atFlags: 2},
	"removexattrat": {metadata: true, fd: true, path: true, atFlags: 2},
	"file_setattr":  {metadata: true, fd: true, path: true, atFlags: 4},
}

func (s *supervisor) judgeFile(call fileCall, q *question) (unix.Errno, string) {
	target, err := call.target(q)
	if err != nil {
		if !call.metadata {
			return 0, "" // the kernel will give the proper error, or Landlock will decide
		}
		errno := unix.EACCES
		errors.As(err, &errno)
		return errno, ""
	}
	switch {
	case target == s.scratch, strings.HasPrefix(target, s.scratch+"/"):
		return 0, ""
	case !filepath.IsAbs(target), strings.HasPrefix(target, "/memfd:"): // a pipe, a socket or memory
		return 0, ""
	case call.metadata:
		return unix.EPERM, fmt.Sprintf("changes the attributes of %s, outside the scratch folder", target)
	case target == os.DevNull:
		return 0, ""
	}
	return unix.EACCES, fmt.Sprintf("writes to %s, outside the scratch folder", target)
}

// target is the real path of the file that the call would act on.
func (c fileCall) target(q *question) (string, error) {
	proc := fmt.Sprintf("/proc/%d/", q.thread)
	base, address := proc+"cwd", q.args[0]
	if c.fd {
		address = q.args[1]
		if fd := int32(q.args[0]); fd != unix.AT_FDCWD {
			base = fmt.Sprintf("%sfd/%d", proc, fd)
		}
	}
	if !c.path || address == 0 {
		return os.Readlink(base)
	}
	name, _, ended := bytes.Cut(q.read(address, unix.PathMax), []byte{0})
	if !ended {
		return "", unix.ENAMETOOLONG
	}
	path := string(name)
	if path == "" {
		return os.Readlink(base)
	}
	if !filepath.IsAbs(path) {
		path = base + "/" + path
	}
	// These names would lead to the supervisor's own descriptors.
	for alias, meaning := range map[string]string{
		"/proc/self/": "", "/proc/thread-self/": "", "/dev/fd/": "fd/", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2",
	} {
		if rest, ok := strings.CutPrefix(path, alias); ok {
			path = proc + meaning + rest
		}
	}
	flags := 0
	if c.noFollow || c.atFlags != 0 && q.args[c.atFlags]&unix.AT_SYMLINK_NOFOLLOW != 0 {
		flags = unix.O_NOFOLLOW
	}
	found, err := realPath(path, flags)
	if errors.Is(err, unix.ENOENT) && !c.metadata { // it is about to be created
		folder, leaf := filepath.Split(path)
		found, err = realPath(folder, 0)
		return filepath.Join(found, leaf), err
	}
	return found, err
}

// realPath lets the kernel follow the path, because the links under /proc cannot be followed as text.
func realPath(path string, flags int) (string, error) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = unix.Close(fd) }()
	return os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd))
}
