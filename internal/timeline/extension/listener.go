package extension

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline/record"
)

// protocol is the version of what the two sides say to each other. src/connect.ts has it too.
const protocol = 1

// mostChallenges is how many may wait for their answers.
const mostChallenges = 64

// Listener waits for the extension, in any number of browsers and any number of times. It is one
// record.Transport throughout, so a recording outlives a restart of the browser.
type Listener struct {
	*relay
	pairing Pairing
	// recording lets the extension tell this run from the last.
	recording string
	server    *http.Server

	mu         sync.Mutex
	challenges []string
	refusals   map[string]bool
}

// Listen opens the pairing's port on loopback. say gets a line, one at a time, when the extension comes,
// goes, is refused or cannot watch something.
func Listen(pairing Pairing, say func(string)) (*Listener, error) {
	socket, err := net.Listen("tcp", pairing.address())
	if err != nil {
		return nil, diag.New("cannot listen for the extension: %w", err).
			Hint("stop the other `testwright record --extension`, or choose another port with `testwright extension --port N`")
	}
	l := &Listener{relay: newRelay(say), pairing: pairing, recording: rand.Text(), refusals: map[string]bool{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /challenge", l.challenge)
	routes.HandleFunc("GET /relay", l.admit)
	l.server = &http.Server{Handler: l.guard(routes), ReadHeaderTimeout: 5 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = l.server.Serve(socket) }() // it ends with Close
	return l, nil
}

// Address is the host and port.
func (l *Listener) Address() string { return l.pairing.address() }

// Close frees the port and hangs up, at which the extension lets go of every tab.
func (l *Listener) Close() error {
	err := l.server.Close()
	l.close()
	return err
}

var extensionOrigin = lazyre.New(`^chrome-extension://[a-p]{32}$`)

// guard keeps web pages out. A page cannot choose its Origin, and one that has pointed its own name at
// this machine still sends that name as the Host.
func (l *Listener) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Host != l.Address():
			http.Error(w, "this is not the Host of testwright's listener", http.StatusForbidden)
		case !extensionOrigin.MatchString(r.Header.Get("Origin")):
			http.Error(w, "only testwright's browser extension may connect", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (l *Listener) challenge(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("protocol") != strconv.Itoa(protocol) {
		l.refuse("is of another version")
	}
	challenge := rand.Text()
	l.mu.Lock()
	l.challenges = append(l.challenges[max(0, len(l.challenges)-mostChallenges+1):], challenge)
	l.mu.Unlock()
	w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"protocol": protocol, "challenge": challenge}) // the extension asks again
}

// redeem reports whether a challenge was given out, and not yet answered.
func (l *Listener) redeem(challenge string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.challenges, challenge)
	if i >= 0 {
		l.challenges = slices.Delete(l.challenges, i, i+1)
	}
	return i >= 0
}

func (l *Listener) admit(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	challenge, nonce := query.Get("challenge"), query.Get("nonce")
	if !l.redeem(challenge) || !hmac.Equal([]byte(query.Get("proof")), []byte(l.pairing.proof("extension", challenge, nonce))) {
		l.refuse("has another pairing token")
		http.Error(w, "the pairing token is wrong", http.StatusUnauthorized)
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // guard has checked the Origin
	if err != nil {
		return // Accept has answered
	}
	link := record.Socket(conn)
	defer func() { _ = link.Close() }()
	welcome := fmt.Appendf(nil, `{"proof":%q,"recording":%q}`, l.pairing.proof("recorder", challenge, nonce), l.recording)
	if link.Write(r.Context(), welcome) == nil {
		l.serve(link)
	}
}

// refuse tells the user once, since the extension keeps trying.
func (l *Listener) refuse(why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.refusals[why] {
		l.refusals[why] = true
		l.say("refused an extension that " + why + "; run `testwright extension`, and reload it from the folder that this names")
	}
}
