package runners

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
)

// A Rerun says how a run of a Playwright suite is to differ from the command as it stands.
type Rerun struct {
	// Files are read in the place of those on the disk, by absolute path.
	Files map[string]string
	// Only lists the ids of the tests to run. Without any, all are run.
	Only []string
}

// healSettings is heal.json in the spool. It turns on the adapter's part in healing.
type healSettings struct {
	Port    int               `json:"port"`
	Token   string            `json:"token"`
	Overlay map[string]string `json:"overlay,omitempty"` // from a file to its stand-in
	Only    string            `json:"only,omitempty"`    // a file like Playwright's .last-run.json
}

// Heal has each use of a locator put to advise, which must call Proceed once. It is called from several
// goroutines. Call stop when the command has exited.
func (s *Spool) Heal(rerun Rerun, advise func(*Conversation)) (stop func(), err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, diag.New("cannot listen for Playwright's workers: %w", err)
	}
	settings := healSettings{Port: listener.Addr().(*net.TCPAddr).Port, Token: rand.Text(), Overlay: map[string]string{}}
	if err := s.writeSettings(settings, rerun); err != nil {
		_ = listener.Close()
		return nil, diag.New("cannot prepare the run: %w", err)
	}
	stopped := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			group.Go(func() { serve(conn, settings.Token, advise) })
			group.Go(func() {
				<-stopped
				// What a worker said last is still read, and one that outlived its runner is not waited for.
				_ = conn.SetDeadline(time.Now().Add(time.Second))
			})
		}
	})
	return func() {
		_ = listener.Close()
		close(stopped)
		group.Wait()
	}, nil
}

func (s *Spool) writeSettings(settings healSettings, rerun Rerun) (err error) {
	write := func(name string, data []byte) string {
		path := filepath.Join(s.folder, name)
		err = errors.Join(err, os.WriteFile(path, data, 0o600))
		return path
	}
	encode := func(value any) []byte {
		data, _ := json.Marshal(value) // only strings and numbers
		return data
	}
	for path, text := range rerun.Files {
		settings.Overlay[path] = write(fmt.Sprintf("overlay-%d", len(settings.Overlay)), []byte(text))
	}
	if len(rerun.Only) > 0 {
		settings.Only = write("only.json", encode(map[string]any{"status": "failed", "failedTests": rerun.Only}))
	}
	write("heal.json", encode(settings))
	return err
}

func serve(conn net.Conn, token string, advise func(*Conversation)) {
	defer func() { _ = conn.Close() }()
	reader := bufio.NewReader(conn)
	for {
		c := &Conversation{conn: conn, reader: reader}
		m, err := c.receive()
		if err != nil || m.Token != token || len(m.Use.Links) == 0 {
			return
		}
		c.Use = m.Use
		advise(c)
		c.send(order{Do: "end"})
	}
}

// NotRun is the outcome of a test that was not reached. The others are timeline.Passed, Failed and Skipped.
const NotRun = "not_run"

// Entry is what became of one of a run's tests, after any retries.
type Entry struct {
	ID      string `json:"id"` // Playwright's, which is the same in every run
	TraceID string `json:"trace_id"`
	Outcome string `json:"outcome"`
	// Series is the same for tests that can only be run together.
	Series string `json:"series"`
	// Supports says that it sets up for other projects, or cleans up after them.
	Supports bool `json:"supports"`
}

// Roster lists the tests of a run under Heal. It is nil if Playwright did not get as far as that.
func (s *Spool) Roster() []Entry {
	var all []Entry
	files, _ := os.ReadDir(s.folder)
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".roster" {
			continue
		}
		var entries []Entry
		if data, err := os.ReadFile(filepath.Join(s.folder, file.Name())); err == nil && json.Unmarshal(data, &entries) == nil {
			all = append(entries, all...)
		}
	}
	return all
}
