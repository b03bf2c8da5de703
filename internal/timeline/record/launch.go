package record

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
)

const (
	launchLimit = 90 * time.Second
	closeLimit  = 10 * time.Second
)

// Browser is a browser that Launch started.
type Browser struct {
	// Endpoint is where another program can drive it: http://127.0.0.1:PORT.
	Endpoint string
	process  *os.Process
	exited   chan struct{}
	err      error // how it exited
}

// Launch starts a browser on a blank page. profile is its user data folder, which is made private.
func Launch(ctx context.Context, executable, profile string, headless bool) (*Browser, error) {
	if err := os.MkdirAll(profile, 0o700); err != nil {
		return nil, diag.New("cannot make the browser's profile: %w", err).Hint("set TESTWRIGHT_CACHE to a folder you can write to")
	}
	port, err := freePort()
	if err != nil {
		return nil, diag.New("cannot find a port for the browser: %w", err)
	}
	output, stderr, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	command := exec.Command(executable, browserFlags(profile, port, headless)...)
	command.Stderr, command.SysProcAttr = stderr, apart()
	b := &Browser{exited: make(chan struct{})}
	err = b.start(command)
	_ = stderr.Close()
	if err != nil {
		_ = output.Close()
		return nil, diag.New("cannot start %s: %w", executable, err).Hint("name a Chrome, Chromium or Edge with --browser")
	}
	if b.Endpoint, err = b.awaitEndpoint(ctx, executable, output); err != nil {
		b.Kill()
		return nil, err
	}
	return b, nil
}

// freePort exists because port 0 would set navigator.webdriver, and pages behave differently then.
func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func browserFlags(profile string, port int, headless bool) []string {
	flags := []string{
		"--user-data-dir=" + profile, "--remote-debugging-port=" + strconv.Itoa(port), "--window-size=1280,860",
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble", "--disable-search-engine-choice-screen",
		"--disable-background-networking", "--disable-component-update", "--disable-default-apps", "--disable-sync",
		"--password-store=basic", "--use-mock-keychain",
		// A test's browser has no back/forward cache either, so going back makes the same requests in both.
		"--disable-back-forward-cache",
	}
	if headless {
		// The address bar's menus are pages of their own, which a hidden window would load for nothing.
		flags = append(flags, "--headless", "--disable-gpu", "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup")
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it refuses to run as root otherwise
	}
	return append(flags, "about:blank")
}

func (b *Browser) start(command *exec.Cmd) error {
	started := make(chan error)
	go func() {
		// Linux signals the browser when the thread that started it ends, and not the process.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		b.process = command.Process
		started <- err
		if err == nil {
			b.err = command.Wait()
		}
		close(b.exited)
	}()
	return <-started
}

func (b *Browser) awaitEndpoint(ctx context.Context, executable string, output io.ReadCloser) (string, error) {
	endpoint, said := make(chan string, 1), make(chan string, 1)
	go func() {
		defer func() { _ = output.Close() }()
		var last []string
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if address, ok := strings.CutPrefix(lines.Text(), "DevTools listening on ws://"); ok {
				host, _, _ := strings.Cut(address, "/")
				endpoint <- "http://" + host
				break
			}
			last = append(last[max(0, len(last)-3):], lines.Text())
		}
		said <- strings.Join(last, "\n")
		_, _ = io.Copy(io.Discard, output) // a full pipe would block the browser
	}()
	select {
	case address := <-endpoint:
		return address, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case <-time.After(launchLimit):
		return "", diag.New("%s did not open its debugging port in %v", executable, launchLimit).
			Hint("name a Chrome, Chromium or Edge with --browser")
	case <-b.exited:
	}
	select {
	case words := <-said:
		return "", earlyExit(executable, words)
	case <-time.After(time.Second): // a child of its own still holds the pipe
		return "", earlyExit(executable, "")
	}
}

func earlyExit(executable, words string) error {
	err := diag.New("%s", strings.TrimSpace(executable+" ended before it could be watched\n"+words))
	if strings.Contains(words, "$DISPLAY") || strings.Contains(words, "platform failed to initialize") {
		return err.Hint("there is no display here; use --headless, or --attach to a browser elsewhere")
	}
	return err.Hint("if this project is already being recorded, stop that or close its window; " +
		"otherwise name a Chrome, Chromium or Edge with --browser")
}

// Wait waits for a browser that has been asked to close, and kills one that will not. It reports
// whether the browser had crashed.
func (b *Browser) Wait() (crashed bool) {
	select {
	case <-b.exited:
		return b.err != nil
	case <-time.After(closeLimit):
		b.Kill()
		return false
	}
}

// Kill ends the browser, if it still runs.
func (b *Browser) Kill() {
	_ = b.process.Kill() // it may have ended by itself
	<-b.exited
}
