"""Refuses and records what the user's code must not do. It works on every system, and says which run did it."""

from __future__ import annotations

import errno
import os
import stat
import sys
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    Check = Callable[[tuple[Any, ...]], None]


class Blocked(PermissionError):
    """The guard refused an operation."""


# The user's code, or a stand-in for the outside world, may patch the public names.
_getcwd, _getpid, _lstat, _readlink, _fspath = os.getcwd, os.getpid, os.lstat, os.readlink, os.fspath
_realpath, _normcase, _isabs, _fsdecode = os.path.realpath, os.path.normcase, os.path.isabs, os.fsdecode
_fork: Callable[[], int] | None = getattr(os, "fork", None)
_pread: Callable[[int, int, int], bytes] | None = getattr(os, "pread", None)
_os_open = os.open

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_MAX_REASONS = 20
_STREAMS = (os.devnull, "/dev/stdout", "/dev/stderr")

_scratch = ""
_protected: tuple[str, ...] = ()
_reasons: list[str] = []
_watcher: Callable[[str, bool], None] | None = None
_refusal_watchers: list[Callable[[], None]] = []
_watching: set[int] = set()  # threads that are inside the watcher
_forking: set[int] = set()  # threads that are inside fork()
_children: set[int] = set()
_open_dir_fds: dict[int, int] = {}  # by thread, since the event for os.open leaves dir_fd out
_denials = int(os.environ.pop("TESTWRIGHT_DENIALS", "-1"))
_denials_read = 0


def install() -> None:
    """Add the audit hook, which cannot be removed. A second call does nothing."""
    global _scratch
    if _scratch:
        return
    _scratch = _normcase(_realpath(os.environ["TESTWRIGHT_SCRATCH"])) + os.sep
    checks = _CHECKS

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in checks:
            checks[event](args)

    sys.addaudithook(hook)
    if os.open in os.supports_dir_fd:
        os.open = _Open()
        os.supports_dir_fd.add(os.open)
    if sys.platform != "win32":
        import _posixsubprocess

        # multiprocessing starts programs through this function, which raises no event.
        vars(_posixsubprocess)["fork_exec"] = lambda *args: _refuse("starts another process")


def take() -> list[str]:
    """Return and forget what this process was refused, even if the code swallowed the error."""
    global _denials_read
    while _denials >= 0 and _pread:
        try:
            data = _pread(_denials, 16384, _denials_read)
        except OSError:
            break
        complete = data.rfind(b"\n") + 1
        if not complete:
            break
        _denials_read += complete
        for line in data[:complete].decode(errors="replace").split("\n"):
            pid, _, reason = line.partition(" ")
            if pid == str(_getpid()):
                _record(reason)
    taken = _reasons[:]
    del _reasons[: len(taken)]
    return taken


def fork() -> int:
    """Fork on the probe's own behalf. The parent may signal the child, which starts with no reasons."""
    if _fork is None:
        raise OSError(errno.ENOSYS, "this system cannot fork")
    _reasons.extend(take())  # or every child would read the kernel's whole record again
    _forking.add(get_ident())
    try:
        pid = _fork()
    finally:
        _forking.clear()
    if pid:
        _children.add(pid)
    else:
        _children.clear()
        _reasons.clear()
    return pid


def watch_files(callback: Callable[[str, bool], None] | None) -> None:
    """Report each allowed use of a file or folder: its path as given, and whether it writes."""
    global _watcher
    _watcher = callback


def protect(folder: str) -> None:
    """Treat a folder in the scratch folder as outside it, because it stands in for the project."""
    global _protected
    _protected += (_normcase(folder) + os.sep,)


def watch_refusals(callback: Callable[[], None]) -> None:
    """Call back at each refusal, while the code that caused it is still on the stack."""
    _refusal_watchers.append(callback)


def _record(reason: str) -> None:
    if reason not in _reasons and len(_reasons) < _MAX_REASONS:
        _reasons.append(reason)


def _refuse(reason: str) -> NoReturn:
    _record(reason)
    for watcher in _refusal_watchers:
        watcher()
    raise Blocked(errno.EACCES, "testwright blocked code that " + reason)


class _Open:
    """os.open, noting dir_fd. Unlike a function, it does not become a method when a class stores it."""

    __name__ = "open"

    def __call__(self, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
        if dir_fd is None:
            return _os_open(path, flags, mode)
        _open_dir_fds[get_ident()] = dir_fd
        try:
            return _os_open(path, flags, mode, dir_fd=dir_fd)
        finally:
            _open_dir_fds.pop(get_ident(), None)


def _report(path: Any, writes: bool) -> None:
    if _watcher is None or isinstance(path, int) or get_ident() in _watching:
        return
    _watching.add(get_ident())
    try:
        _watcher("." if path is None else _fsdecode(path), writes)
    finally:
        _watching.discard(get_ident())


def _path_of(fd: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return _fsdecode(fcntl.fcntl(fd, fcntl.F_GETPATH, bytes(1024)).partition(b"\0")[0])
    return _readlink(f"/proc/self/fd/{fd}")


def _resolve(path: str, follow: bool) -> str:
    """Follow the links in an absolute path. os.path.realpath would go through names that tests patch."""
    if os.name == "nt":
        return _realpath(path)
    done, links = "", 0
    pending = path.split("/")[::-1]
    while pending:
        name = pending.pop()
        if name == "..":
            done = done.rpartition("/")[0]
        elif name not in ("", "."):
            step = done + "/" + name
            if (pending or follow) and links < 40 and _is_link(step):
                target = _readlink(step)
                links += 1
                pending.extend(target.split("/")[::-1])
                done = "" if target.startswith("/") else done
            else:
                done = step
    return done or "/"


def _is_link(path: str) -> bool:
    try:
        return stat.S_ISLNK(_lstat(path).st_mode)
    except OSError:
        return False


def _outside(path: Any, dir_fd: int | None = None, follow: bool = True) -> str | None:
    """Return the real path if it is outside the scratch folder. A call that is bound to fail is left to."""
    try:
        if isinstance(path, int):
            real = _path_of(path)
            if not real.startswith("/") or real.startswith("/memfd:"):
                return None
        else:
            name = _fsdecode(_fspath(path))
            if not name:
                return None
            if not _isabs(name):
                base = _getcwd() if dir_fd is None or dir_fd < 0 else _path_of(dir_fd)
                name = os.path.abspath(name) if os.name == "nt" else base + "/" + name
            real = _resolve(name, follow)
    except (OSError, TypeError, ValueError):
        return None
    key = _normcase(real) + os.sep
    return None if key.startswith(_scratch) and not key.startswith(_protected) else real


def _require_inside(verb: str, path: Any, dir_fd: int | None = None, follow: bool = True) -> None:
    real = _outside(path, dir_fd, follow)
    if real is not None:
        _refuse(f"{verb} {real}, outside the scratch folder")


def _open(args: tuple[Any, ...]) -> None:
    path, _, flags = args
    if isinstance(path, int):
        return
    writes = bool(flags & _WRITING)
    if writes and _fsdecode(path) not in _STREAMS:
        _require_inside("writes to", path, _open_dir_fds.get(get_ident()))
    _report(path, writes)


def _mkdir(args: tuple[Any, ...]) -> None:
    real = _outside(args[0], args[2], follow=False)
    if real is not None:
        try:
            _lstat(real)  # makedirs(exist_ok=True) on a folder that is there changes nothing
        except OSError:
            _refuse(f"creates {real}, outside the scratch folder")
    _report(args[0], True)


def _remove(args: tuple[Any, ...]) -> None:
    _require_inside("deletes", args[0], args[1], follow=False)
    _report(args[0], True)


def _rename(args: tuple[Any, ...]) -> None:
    _require_inside("moves", args[0], args[2], follow=False)
    _require_inside("writes to", args[1], args[3], follow=False)
    _report(args[0], True)
    _report(args[1], True)


def _link(args: tuple[Any, ...]) -> None:
    _require_inside("links to", args[0], args[2])
    _require_inside("creates", args[1], args[3], follow=False)


def _attributes(dir_fd_at: int | None = None) -> Check:
    return lambda args: _require_inside(
        "changes the attributes of", args[0], None if dir_fd_at is None else args[dir_fd_at]
    )


def _sqlite(args: tuple[Any, ...]) -> None:
    name = _fsdecode(args[0])
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        uri = urlsplit(name)
        name = "" if "mode=memory" in uri.query.split("&") else unquote(uri.path)
    if name not in ("", ":memory:"):
        _require_inside("opens the database", name)
        _report(name, True)


def _address(address: Any) -> str:
    if isinstance(address, tuple) and len(address) >= 2:
        host = _text(address[0])
        host = f"[{host}]" if ":" in host else host
        return host if address[1] is None else f"{host}:{address[1]}"
    return _text(address)


def _text(value: Any) -> str:
    return _fsdecode(value) if isinstance(value, (str, bytes, os.PathLike)) else str(value)


def _is_windows_socketpair() -> bool:
    """Windows makes the socket pair that asyncio needs by connecting to itself."""
    if os.name != "nt":
        return False
    caller = sys._getframe(3)
    return caller.f_globals.get("__name__") == "socket" and caller.f_code.co_name.endswith("socketpair")


def _connect(args: tuple[Any, ...]) -> None:
    if not _is_windows_socketpair():
        _refuse("opens a network connection to " + _address(args[1]))


def _bind(args: tuple[Any, ...]) -> None:
    if not _is_windows_socketpair():
        _refuse("listens for network connections on " + _address(args[1]))


def _send(args: tuple[Any, ...]) -> None:
    if args[1] is not None:
        _refuse("sends over the network to " + _address(args[1]))


def _look_up(args: tuple[Any, ...]) -> None:
    if len(args) > 1 and args[0] and args[1]:  # a host and a port: the first step of connecting
        _refuse("opens a network connection to " + _address(args[:2]))
    _refuse("looks up the network name " + _address(args[0]))


def _program(at: int) -> Check:
    def check(args: tuple[Any, ...]) -> None:
        command = args[at][0] if isinstance(args[at], (list, tuple)) and args[at] else args[at]
        _refuse("runs the program " + _text(command)[:80])

    return check


def _forks(args: tuple[Any, ...]) -> None:
    if get_ident() not in _forking:
        _refuse("starts another process")
    _forking.clear()  # the user's at-fork handlers run next


def _kill(args: tuple[Any, ...]) -> None:
    if args[0] != _getpid() and args[0] not in _children:
        _refuse("sends a signal to another process")


def _always(reason: str) -> Check:
    return lambda args: _refuse(reason)


_CHECKS: dict[str, Check] = {
    "open": _open,
    "os.listdir": lambda args: _report(args[0], False),
    "os.scandir": lambda args: _report(args[0], False),
    "os.mkdir": _mkdir,
    "os.remove": _remove,
    "os.rmdir": _remove,
    "os.rename": _rename,
    "os.link": _link,
    "os.symlink": lambda args: _require_inside("creates", args[1], args[2], follow=False),
    "os.truncate": lambda args: _require_inside("writes to", args[0]),
    "os.chmod": _attributes(2),
    "os.chown": _attributes(3),
    "os.utime": _attributes(3),
    "os.chflags": _attributes(),
    "os.setxattr": _attributes(),
    "os.removexattr": _attributes(),
    "_winapi.CopyFile2": lambda args: _require_inside("writes to", args[1]),
    "_winapi.CreateJunction": lambda args: _require_inside("creates", args[1]),
    "sqlite3.connect": _sqlite,
    "socket.connect": _connect,
    "socket.bind": _bind,
    "socket.sendto": _send,
    "socket.sendmsg": _send,
    "socket.getaddrinfo": _look_up,
    "socket.gethostbyname": _look_up,
    "socket.gethostbyaddr": _look_up,
    "socket.getnameinfo": _look_up,
    "socket.sethostname": _always("renames this machine"),
    "syslog.syslog": _always("writes to the system log"),
    "subprocess.Popen": _program(1),
    "os.system": _program(0),
    "os.exec": _program(0),
    "os.posix_spawn": _program(0),
    "os.spawn": _program(1),
    "os.startfile": _program(0),
    "_winapi.CreateProcess": _always("starts another process"),
    "os.fork": _forks,
    "os.forkpty": _always("starts another process"),
    "os.kill": _kill,
    "os.killpg": _always("sends a signal to another process"),
    "webbrowser.open": _always("opens a web browser"),
    **dict.fromkeys(
        ("winreg." + name for name in ("CreateKey", "DeleteKey", "DeleteValue", "SetValue")),
        _always("changes the registry"),
    ),
}
