package apps

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"time"
)

// NoWrite is the place of the write to break when none is to be broken.
const NoWrite = -1

// An Instance is an application with fresh data, behind a proxy that counts its writes and can break one.
type Instance struct {
	*httptest.Server
	dir     string // for its data
	port    string
	process *exec.Cmd

	mu   sync.Mutex
	sent []string
}

// Start runs the installed application. The write at the place broken, counted from 0, is answered 500.
func (a *App) Start(broken int) (*Instance, error) {
	dir, err := os.MkdirTemp("", "testwright-app-")
	if err != nil {
		return nil, err
	}
	in := &Instance{dir: dir}
	if in.port, err = freePort(); err == nil {
		err = a.start(a.home, in)
	}
	if err != nil {
		in.Stop()
		return nil, err
	}
	// The Host header stays the proxy's, so that it agrees with the Origin that the browser sends.
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + in.port})
	proxy.ErrorLog = log.New(io.Discard, "", 0) // a browser that leaves a page drops its requests
	in.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if place, isWrite := in.count(r); isWrite && place == broken {
			http.Error(w, "broken on purpose", http.StatusInternalServerError)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	return in, nil
}

// count notes a write. Socket.IO's own POSTs carry its handshake, and change nothing in the application.
func (in *Instance) count(r *http.Request) (place int, isWrite bool) {
	if r.Method == http.MethodGet || r.Method == http.MethodHead || r.URL.Query().Has("EIO") {
		return 0, false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.sent = append(in.sent, r.Method+" "+r.URL.Path)
	return len(in.sent) - 1, true
}

// Writes lists the method and path of each write so far.
func (in *Instance) Writes() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.sent)
}

// serve starts the application's process, and waits until it listens on its own port and any others.
func (in *Instance) serve(command *exec.Cmd, otherPorts ...string) error {
	command.Dir = in.dir
	if err := command.Start(); err != nil {
		return err
	}
	in.process = command
	deadline := time.Now().Add(2 * time.Minute)
	for _, port := range append(otherPorts, in.port) {
		for {
			connection, err := net.Dial("tcp", "127.0.0.1:"+port)
			if err == nil {
				_ = connection.Close()
				break
			}
			if time.Now().After(deadline) {
				return fmt.Errorf("%s does not listen: %w", command, err)
			}
			time.Sleep(200 * time.Millisecond)
		}
	}
	return nil
}

// Stop ends the application, and removes its data.
func (in *Instance) Stop() {
	if in.process != nil {
		_ = in.process.Process.Kill()
		_ = in.process.Wait()
	}
	if in.Server != nil {
		in.Close()
	}
	_ = os.RemoveAll(in.dir)
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}
