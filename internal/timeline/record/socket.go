package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/testwright/testwright/internal/diag"
)

const attachHint = "start the browser with --remote-debugging-port=9222 and a --user-data-dir of its own, " +
	"then give http://127.0.0.1:9222"

// dialLimit leaves time to answer the question that Chrome asks before it lets a debugger in.
const dialLimit = 30 * time.Second

// direct ignores HTTP_PROXY: a browser's debugging port is never behind one.
var direct = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Dial connects to a browser's DevTools endpoint: http://HOST:PORT, HOST:PORT, or its ws:// address.
func Dial(ctx context.Context, endpoint string) (Transport, error) {
	full := endpoint
	if !strings.Contains(full, "://") {
		full = "http://" + full
	}
	address, err := url.Parse(full)
	if err != nil || address.Host == "" || !strings.Contains(" http https ws wss ", " "+address.Scheme+" ") {
		return nil, diag.New("%q is not a DevTools endpoint", endpoint).Hint(attachHint)
	}
	ctx, cancel := context.WithTimeout(ctx, dialLimit)
	defer cancel()
	if strings.HasPrefix(address.Scheme, "http") {
		err = discover(ctx, address)
	}
	var conn *websocket.Conn
	if err == nil {
		conn, _, err = websocket.Dial(ctx, address.String(), &websocket.DialOptions{HTTPClient: direct})
	}
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return nil, diag.New("no browser answers at %s: %w", endpoint, err).Hint(attachHint)
	}
	return Socket(conn), nil
}

// Socket is the Transport over a WebSocket.
func Socket(conn *websocket.Conn) Transport {
	conn.SetReadLimit(-1)
	return socket{conn}
}

// discover turns an HTTP endpoint into the address of its WebSocket. The host stays the one given,
// because a browser in a container names itself by an address that only it can reach.
func discover(ctx context.Context, address *url.URL) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.JoinPath("json/version").String(), nil)
	if err != nil {
		return err
	}
	response, err := direct.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	address.Scheme = strings.Replace(address.Scheme, "http", "ws", 1)
	// A browser that was opened up at chrome://inspect has the socket, and no page that names it.
	if response.StatusCode == http.StatusNotFound {
		address.Path = "/devtools/browser"
		return nil
	}
	var version struct{ WebSocketDebuggerURL string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&version) // the address is checked next
	named, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil || named.Path == "" {
		return fmt.Errorf("it is some other server (/json/version gave %s, and no debugger address)", response.Status)
	}
	address.Path, address.RawQuery = named.Path, named.RawQuery
	return nil
}

type socket struct{ conn *websocket.Conn }

func (s socket) Read(ctx context.Context) ([]byte, error) {
	_, reader, err := s.conn.Reader(ctx)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxMessage))
	if err != nil || len(data) < maxMessage {
		return data, err
	}
	if _, err := io.Copy(io.Discard, reader); err != nil {
		return nil, err
	}
	return data, ErrTooLong
}

func (s socket) Write(ctx context.Context, message []byte) error {
	return s.conn.Write(ctx, websocket.MessageText, message)
}

func (s socket) Close() error { return s.conn.CloseNow() }
