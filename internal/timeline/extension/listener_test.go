package extension

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/testwright/testwright/internal/testkit"
)

var someExtension = "chrome-extension://" + strings.Repeat("a", 32)

func listen(t *testing.T) *Listener {
	l, err := Listen(NewPairing(), func(string) {})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func ask(t *testing.T, l *Listener, host, origin string) (status int, challenge string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+l.Address()+"/challenge?protocol=1", nil)
	testkit.Must(t, err)
	request.Host, request.Header["Origin"] = host, []string{origin}
	response, err := http.DefaultClient.Do(request)
	testkit.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	var offer struct{ Challenge string }
	_ = json.NewDecoder(response.Body).Decode(&offer) // a refusal has none
	return response.StatusCode, offer.Challenge
}

func dial(t *testing.T, l *Listener, host, origin, challenge string, as Pairing) (*websocket.Conn, int) {
	address := fmt.Sprintf("ws://%s/relay?challenge=%s&nonce=n&proof=%s", l.Address(), challenge, as.proof("extension", challenge, "n"))
	conn, response, _ := websocket.Dial(t.Context(), address, &websocket.DialOptions{Host: host, HTTPHeader: http.Header{"Origin": {origin}}})
	if conn != nil {
		t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, response.StatusCode
}

func TestOnlyThePairedExtensionGetsIn(t *testing.T) {
	l := listen(t)
	own, paired := l.Address(), l.pairing
	_, used := ask(t, l, own, someExtension)
	for _, c := range []struct {
		name, host, origin, challenge string
		as                            Pairing
		want                          int
	}{
		{"the extension", own, someExtension, used, paired, http.StatusSwitchingProtocols},
		{"a proof that was used before", own, someExtension, used, paired, http.StatusUnauthorized},
		{"a challenge that was never given", own, someExtension, "x", paired, http.StatusUnauthorized},
		{"another token", own, someExtension, "", Pairing{Port: paired.Port, Token: "other"}, http.StatusUnauthorized},
		{"a proof for another port", own, someExtension, "", Pairing{Port: 1, Token: paired.Token}, http.StatusUnauthorized},
		{"a web page", own, "https://shop.test", "", paired, http.StatusForbidden},
		{"a page on loopback", own, "http://" + own, "", paired, http.StatusForbidden},
		{"a sandboxed page", own, "null", "", paired, http.StatusForbidden},
		{"no origin", own, "", "", paired, http.StatusForbidden},
		{"a foreign host", fmt.Sprint("shop.test:", paired.Port), someExtension, "", paired, http.StatusForbidden},
	} {
		if c.challenge == "" {
			_, c.challenge = ask(t, l, own, someExtension)
		}
		if _, got := dial(t, l, c.host, c.origin, c.challenge, c.as); got != c.want {
			t.Errorf("%s: status %d, want %d", c.name, got, c.want)
		}
		if got, _ := ask(t, l, c.host, c.origin); (got == http.StatusForbidden) != (c.want == http.StatusForbidden) {
			t.Errorf("%s: asking for a challenge gave status %d", c.name, got)
		}
	}
	if _, err := Listen(paired, nil); err == nil || !strings.Contains(err.Error(), "cannot listen") {
		t.Errorf("a second listener gave %v", err)
	}
}

func TestALinkThatEndsLeavesNothingWaiting(t *testing.T) {
	l := listen(t)
	expect := func(want string) {
		t.Helper()
		if got, err := l.Read(t.Context()); err != nil || !strings.Contains(string(got), want) {
			t.Fatalf("read %s, %v; want %s", got, err, want)
		}
	}
	for id, session := range []string{"before", "after"} {
		_, challenge := ask(t, l, l.Address(), someExtension)
		conn, _ := dial(t, l, l.Address(), someExtension, challenge, l.pairing)
		if _, welcome, _ := conn.Read(t.Context()); !strings.Contains(string(welcome), l.pairing.proof("recorder", challenge, "n")) {
			t.Fatalf("the welcome is %s", welcome)
		}
		testkit.Must(t, conn.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"method":"Target.attachedToTarget","params":{"sessionId":%q}}`, session)))
		expect(session)
		command := fmt.Appendf(nil, `{"id":%d,"sessionId":%q,"method":"Log.enable"}`, id+1, session)
		testkit.Must(t, l.Write(t.Context(), command))
		if _, got, _ := conn.Read(t.Context()); string(got) != string(command) {
			t.Errorf("the extension got %s", got)
		}
		testkit.Must(t, conn.CloseNow())
		expect(fmt.Sprintf(`{"id":%d,"error"`, id+1))
		expect(fmt.Sprintf(`{"sessionId":%q,"stillOpen":true}`, session))
		if l.Write(t.Context(), command) == nil {
			t.Error("a command went to a session that has ended")
		}
	}
}

func TestFolder(t *testing.T) {
	dir, pairing := filepath.Join(t.TempDir(), "extension"), NewPairing()
	testkit.Must(t, Write(dir, NewPairing()))
	testkit.Must(t, Write(dir, pairing))
	if got, err := ReadPairing(dir); got != pairing || err != nil {
		t.Errorf("read %v, %v", got, err)
	}
	for _, path := range []string{dir, filepath.Join(dir, pairingFile)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("others can read %s (%v)", path, err)
		}
	}
	if err := Write(filepath.Dir(dir), pairing); err == nil || !strings.Contains(err.Error(), "holds other files") {
		t.Errorf("writing among other files gave %v", err)
	}
	for text, want := range map[string]string{
		`{"version":1,"port":2`:                   "is damaged",
		`{"version":2,"port":"any"}`:              "a newer testwright",
		`{"version":1,"port":20000,"token":""}`:   "lacks its version, port or token",
		`{"version":1,"port":-1,"token":"long…"}`: "lacks its version, port or token",
	} {
		testkit.Write(t, dir, map[string]string{pairingFile: text})
		if _, err := ReadPairing(dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), pairingFile) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
