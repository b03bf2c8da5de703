package testkit

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Postgres starts a new PostgreSQL server on loopback, runs the statements in it, and returns what
// DATABASE_URL must be. The server ends with the test.
func Postgres(t testing.TB, statements ...string) string {
	t.Helper()
	// Not t.TempDir, whose parent the server's own user may not enter.
	dir, err := os.MkdirTemp("", "testwright-postgres-")
	Must(t, err)
	t.Cleanup(func() { Must(t, os.RemoveAll(dir)) })
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(postgresProgram(t, name), args...)
		cmd.Dir = dir
		dropRoot(t, cmd)
		return cmd
	}
	if out, err := command("initdb", "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	port := freePort(t)
	server := command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	log := &lockedBuffer{}
	server.Stderr = log
	Must(t, server.Start())
	t.Cleanup(func() {
		if server.Process.Signal(os.Interrupt) != nil {
			_ = server.Process.Kill() // Windows has no such signal
		}
		_ = server.Wait()
	})

	url := fmt.Sprintf("postgres://test@127.0.0.1:%s/postgres", port)
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	connection, err := pgconn.Connect(ctx, url)
	for ; err != nil; connection, err = pgconn.Connect(ctx, url) {
		if ctx.Err() != nil {
			t.Fatalf("PostgreSQL did not start: %v\n%s", err, log)
		}
		time.Sleep(50 * time.Millisecond)
	}
	for _, statement := range statements {
		_, err := connection.Exec(ctx, statement).ReadAll()
		Must(t, err)
	}
	Must(t, connection.Close(ctx))
	return url
}

// postgresProgram also looks where Debian keeps the server's programs, which is not on PATH.
func postgresProgram(t testing.TB, name string) string {
	t.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); len(found) > 0 {
		return found[len(found)-1]
	}
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("PostgreSQL is not installed: %v", err)
	}
	return path
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	Must(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
