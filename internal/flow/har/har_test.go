package har

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/testkit"
)

const attached = "0a4d55a8d778e5022fab701977c5d840bbc486d0.json"

// written spells an entry. line is "METHOD URL STATUS", and request and response are further members.
func written(line, request, response string) string {
	words := strings.Fields(line)
	return fmt.Sprintf(`{"request": {"method": %q, "url": %q %s}, "response": {"status": %s %s}}`, words[0], words[1], request, words[2], response)
}

func read(t *testing.T, o Options, entries ...string) (*Archive, error) {
	redactor, err := redact.New(nil, nil)
	testkit.Must(t, err)
	o.Name, o.Redactor, o.Ignored = "x.har", redactor, derive.DefaultAssertions().IsNoise()
	return Read(t.Context(), fstest.MapFS{
		"x.har":  {Data: []byte("{\"log\": {\"entries\": [\n" + strings.Join(entries, ",\n") + "]}}")},
		attached: {Data: []byte(`{"attached": 1}`)},
	}, "x.har", o)
}

func zipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return base64.StdEncoding.EncodeToString(out.Bytes())
}

func TestEachToolsWayWithAnEntry(t *testing.T) {
	const post = "POST http://app.test/a 200"
	for name, c := range map[string]struct{ entry, want string }{
		"base64":     {written(post, "", `, "content": {"encoding": "base64", "text": "eyJhIjogMX0="}`), `"text":"{\"a\": 1}"`},
		"compressed": {written(post, "", `, "content": {"encoding": "base64", "text": "`+zipped("plain")+`"}`), `"text":"plain"`},
		"attached":   {written(post, "", `, "content": {"_file": "`+attached+`"}`), `attached`},
		"params": {written(post, `, "postData": {"mimeType": "application/x-www-form-urlencoded", "params": [{"name": "q", "value": "a b=c"}]}`, ""),
			`"text":"q=a+b%3Dc"`},
		"multipart": {written(post, `, "postData": {"mimeType": "multipart/form-data", "params": [{"name": "f", "fileName": "a.txt", "value": "private"}]}`, ""),
			`filename=a.txt; name=f\r\nContent-Type: application/octet-stream\r\n\r\n\r\n--`},
		"unsaved body":  {written(post, `, "headers": [{"name": "Content-Length", "value": 9}]`, ""), `"request_body":{"size":9,"binary":true}`},
		"long body":     {written(post, `, "postData": {"text": "`+strings.Repeat("a", 3<<20)+`"}`, ""), `"truncated":true`},
		"cookies apart": {written(post, `, "cookies": [{"name": "sid", "value": "x"}]`, ""), `"cookie":"sid=[secret:SID_COOKIE]"`},
		"proxy":         {written(post, `, "headers": [{"name": "Proxy-Authorization", "value": "x"}, {"name": "A", "value": "b"}]`, ""), `"request_headers":{"a":"b"}`},
		"nulls":         {written(`post http://app.test/a "201"`, `, "postData": null, "headers": null`, `, "content": {"text": null}`), `"method":"POST","url":"http://app.test/a","status":201`},
	} {
		archive, err := read(t, Options{}, c.entry)
		testkit.Must(t, err)
		if got, _ := json.Marshal(archive.Events); !strings.Contains(string(got), c.want) {
			t.Errorf("%s: %s is not in %s", name, c.want, got)
		}
	}
}

func TestWhichRequestsAreTaken(t *testing.T) {
	at := func(second int, entry string) string {
		return fmt.Sprintf(`{"startedDateTime": "2026-01-01T10:00:0%d.000+01:00", %s`, second, entry[1:])
	}
	const fromShop = `, "headers": [{"name": "Referer", "value": "https://www.shop.co.uk/"}]`
	entries := []string{
		at(0, written("GET http://detectportal.firefox.com/success 200", "", "")),
		at(0, written("CONNECT www.shop.co.uk:443 200", "", "")),
		at(3, written("POST https://api.shop.co.uk/orders 201", fromShop, "")),
		at(1, written("GET https://www.shop.co.uk/ 200", "", `, "content": {"mimeType": "text/html"}`)),
		at(2, written("GET https://www.shop.co.uk/logo 200", fromShop, `, "content": {"mimeType": "image/png"}`)),
		at(2, written("OPTIONS https://api.shop.co.uk/orders 204", fromShop, "")),
		at(2, written("POST https://www.google-analytics.com/g 204", fromShop, "")),
		at(2, written("GET data:text/plain,a 200", "", "")),
		at(4, written("POST https://pay.co.uk/charge 200", fromShop, "")),
	}
	for want, o := range map[string]Options{
		"https://www.shop.co.uk/ https://api.shop.co.uk/orders Left out as third parties: detectportal.firefox.com, pay.co.uk.": {},
		"https://api.shop.co.uk/orders Left out": {LastN: 1},
		"https://pay.co.uk/charge":               {Wanted: derive.URLFilter("pay.*/")},
	} {
		archive, err := read(t, o, entries...)
		testkit.Must(t, err)
		var got []string
		for _, e := range archive.Events {
			got = append(got, e.URL)
		}
		if all := strings.Join(append(got, archive.Notes...), " "); !strings.HasPrefix(all, want) {
			t.Errorf("got %s\nwant %s", all, want)
		}
	}
}

func TestTooManyRequestsAreCutWithANote(t *testing.T) {
	entries := strings.Split(strings.Repeat(written("POST http://app.test/a 200", "", "")+"\n", maxRequests+1), "\n")
	archive, err := read(t, Options{}, entries[:maxRequests+1]...)
	testkit.Must(t, err)
	if len(archive.Events) != maxRequests || !strings.Contains(fmt.Sprint(archive.Notes), "first 2000 of 2001") {
		t.Errorf("%d events, and the notes %q", len(archive.Events), archive.Notes)
	}
}

func TestTooManyBytesAreCutWithANote(t *testing.T) {
	dense := written("POST http://app.test/a 200", `, "postData": {"text": "`+strings.Repeat(",", maxSent/perSentValue)+`"}`, "")
	archive, err := read(t, Options{}, dense, dense, dense, dense)
	testkit.Must(t, err)
	if len(archive.Events) != 3 || !strings.Contains(fmt.Sprint(archive.Notes), "Only 3 of 4") {
		t.Errorf("%d events, and the notes %q", len(archive.Events), archive.Notes)
	}
}

func TestBadEntriesAreRefusedWithTheirPlace(t *testing.T) {
	for entry, want := range map[string]string{
		`{"response": {}}`:            "x.har:2:1: entry 1 has no request",
		`7`:                           `x.har:2:1: expected an object in "entries"`,
		written("GET /a 200", "", ""): "x.har:2:1: the url of entry 1 is not a whole address",
		written(`GET http://a.test "fine"`, "", ""):                                       `x.har:2:80: expected a number in "status"`,
		written("GET http://a.test/a.css 200", "", ""):                                    "x.har: of its 1 entries, none is a request",
		written("GET http://a.test 200", `, "headers": {}`, ""):                           `expected a list in "headers"`,
		written("GET http://a.test 200", "", `, "content": {"_file": "../`+attached+`"}`): "x.har:2:1: cannot read the body",
		written("GET http://a.test 200", `, "postData": {"_file": "x.har"}`, ""):          `x.har:2:1: this entry takes a body from "x.har"`,
	} {
		if _, err := read(t, Options{}, entry); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}
