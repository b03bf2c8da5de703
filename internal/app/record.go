package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/extension"
	"github.com/testwright/testwright/internal/timeline/record"
	"github.com/testwright/testwright/internal/timeline/store"
	"github.com/testwright/testwright/internal/toolchain"
)

// openLimit is how long the start waits for a slow first page. The recording goes on without it.
const openLimit = 15 * time.Second

// extensionLimit is how long the start waits for the extension, which looks for the recorder every second.
const extensionLimit = 4 * time.Second

// RecordRequest says what to record.
type RecordRequest struct {
	URL      string // the page to begin at, if any
	Name     string
	Attach   string // the DevTools endpoint of a running browser; empty starts one
	Browser  string
	Headless bool
	// Fresh starts the browser with an empty profile, which is deleted afterwards.
	Fresh bool
	// Extension watches the user's everyday browser, through the extension.
	Extension bool
	// Status, if set, is told how the extension fares, also after the start.
	Status func(line string)
}

// RecordResult is a finished recording.
type RecordResult struct {
	Success  bool     `json:"success"`
	ID       string   `json:"id"`
	Name     string   `json:"name,omitempty"`
	Actions  int      `json:"actions"`
	Warnings []string `json:"warnings"`
}

// Recording is one in progress.
type Recording struct {
	ID string
	// Endpoint is where another program can drive the browser. With the extension there is none.
	Endpoint string
	// Waiting means that the extension has not connected yet.
	Waiting bool
	// Done is closed when the browser has gone or Stop was called. The recording is then being saved.
	Done <-chan struct{}
	// Stop ends the recording, if it has not ended, and returns once it is saved. It may be called again.
	Stop func() (*RecordResult, error)
}

// StartRecording returns once the browser is being recorded. ctx bounds only the start.
func StartRecording(ctx context.Context, env Env, request RecordRequest) (*Recording, error) {
	address, err := startAddress(request.URL)
	if err != nil {
		return nil, err
	}
	if strings.ContainsFunc(request.Name, unicode.IsControl) || request.Name != strings.TrimSpace(request.Name) {
		return nil, diag.New("%q cannot be a recording's name", request.Name).Hint("use no line break, and no space at either end")
	}
	if request.Extension && (request.Attach != "" || request.Fresh) {
		return nil, diag.New("the extension watches the browser that you use, so it goes with neither attach nor fresh").Hint("leave one out")
	}
	s := &recordingSession{env: env, name: request.Name}
	if err := s.start(ctx, request, address); err != nil {
		return nil, errors.Join(err, s.release())
	}
	waiting := s.listener != nil && !s.awaitExtension(ctx, time.After(extensionLimit))
	if !waiting {
		s.begin(ctx, address, env.Notice)
	} else {
		s.late.Go(func() {
			if ctx := context.WithoutCancel(ctx); s.awaitExtension(ctx, nil) {
				s.begin(ctx, address, request.Status)
			}
		})
	}
	stop := sync.OnceValues(s.stop)
	go func() {
		<-s.recorder.Done()
		_, _ = stop() // whoever calls Stop gets the same result
	}()
	return &Recording{ID: s.writer.ID(), Endpoint: s.endpoint, Waiting: waiting, Done: s.recorder.Done(), Stop: stop}, nil
}

// startAddress completes an address as a browser's address bar would.
func startAddress(given string) (string, error) {
	if given == "" {
		return "", nil
	}
	full := given
	if !strings.Contains(given, "://") {
		full = "http://" + given
	}
	address, err := url.Parse(full)
	if err != nil || address.Scheme != "file" && (address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https") {
		return "", diag.New("%q is not the address of a page", given).Hint("give one such as http://localhost:3000")
	}
	return full, nil
}

// A recordingSession is what a recording holds on to. It is the recorder's sink.
type recordingSession struct {
	env            Env
	name, endpoint string
	browser        *record.Browser
	scratch        string // a profile to delete
	listener       *extension.Listener
	late           sync.WaitGroup // the first page, if that waits for the extension
	store          *store.Store
	writer         *store.Writer
	recorder       *record.Recorder

	mu    sync.Mutex
	notes []string
}

func (s *recordingSession) Add(event timeline.Event) { s.writer.Add(s.writer.ID(), event) }

func (s *recordingSession) Note(text string) {
	s.writer.Note(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes, s.writer.Redact(text))
}

func (s *recordingSession) start(ctx context.Context, request RecordRequest, address string) (err error) {
	if s.store, err = s.env.openStore(); err != nil {
		return err
	}
	transport, err := s.connect(ctx, request)
	if err != nil {
		return err
	}
	if s.writer, err = s.store.Begin(timeline.Run{Kind: timeline.Recording, Name: s.name, URL: address}); err != nil {
		return errors.Join(s.env.shown(err), transport.Close())
	}
	s.recorder, err = record.Start(ctx, transport, s, s.browser != nil)
	return err
}

func (s *recordingSession) connect(ctx context.Context, request RecordRequest) (_ record.Transport, err error) {
	if request.Extension {
		s.listener, err = listenForExtension(func(line string) {
			if request.Status != nil {
				request.Status(line)
			}
		})
		return s.listener, err
	}
	if s.endpoint = request.Attach; s.endpoint == "" {
		if err := s.launch(ctx, request); err != nil {
			return nil, err
		}
	}
	return record.Dial(ctx, s.endpoint)
}

func (s *recordingSession) awaitExtension(ctx context.Context, limit <-chan time.Time) bool {
	select {
	case <-s.listener.Ready():
		s.recorder.AwaitTabs(ctx)
		return true
	case <-limit:
	case <-ctx.Done():
	case <-s.recorder.Done():
	}
	return false
}

func (s *recordingSession) launch(ctx context.Context, request RecordRequest) error {
	executable, err := toolchain.Browser(request.Browser)
	if err != nil {
		return err
	}
	tools, err := toolchain.New(true, nil)
	if err != nil {
		return err
	}
	project := sha256.Sum256([]byte(s.env.Root))
	profile := filepath.Join(tools.Cache, "profiles", fmt.Sprintf("%.40s-%x", filepath.Base(s.env.Root), project[:6]))
	if request.Fresh {
		profile += "-" + timeline.NewID()[:8]
		s.scratch = profile
	}
	if s.browser, err = record.Launch(ctx, executable, profile, request.Headless); err == nil {
		s.endpoint = s.browser.Endpoint
	}
	return err
}

// begin opens the first page, or else takes the one that is open.
func (s *recordingSession) begin(ctx context.Context, address string, notice func(string)) {
	if address == "" {
		s.recorder.Adopt()
		return
	}
	ctx, cancel := context.WithTimeout(ctx, openLimit)
	defer cancel()
	if err := s.recorder.Open(ctx, address); err != nil && ctx.Err() == nil {
		problem := fmt.Sprintf("%s did not load (%v); is the application running?", address, err)
		if strings.Contains(err.Error(), "not switched on") {
			problem = address + " was not opened, because its site is not switched on in the extension"
		}
		s.Note(problem)
		if notice != nil {
			notice(s.writer.Redact(problem))
		}
	}
}

func (s *recordingSession) stop() (*RecordResult, error) {
	s.recorder.Stop()
	s.late.Wait()
	if s.browser != nil && s.browser.Wait() {
		s.Note("the browser crashed or was killed; the recording has what happened until then")
	}
	if err := s.release(); err != nil {
		return nil, diag.New("the recording could not be saved in full: %w", s.env.shown(err))
	}
	result := &RecordResult{Success: true, ID: s.writer.ID(), Name: s.name, Actions: s.recorder.Actions()}
	s.mu.Lock()
	defer s.mu.Unlock()
	result.Warnings = append([]string{}, s.notes...)
	if s.listener != nil && !s.listener.HasConnected() {
		result.Warnings = append(result.Warnings, "the extension never connected; `testwright extension` says how to load it")
	} else if result.Actions == 0 {
		result.Warnings = append(result.Warnings, "nothing was done in the browser, so no test can be made of this recording")
	}
	return result, nil
}

func (s *recordingSession) release() error {
	var err error
	if s.browser != nil {
		s.browser.Kill()
	}
	if s.scratch != "" {
		_ = os.RemoveAll(s.scratch) // it is in the cache, and private
	}
	if s.writer != nil {
		err = s.writer.Close(nil)
	}
	if s.store != nil {
		err = errors.Join(err, s.store.Close())
	}
	return err
}
