package apitest_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/testkit"
)

// Whatever either tool could read as syntax.
var (
	oneLine = "it's \"q\" `b` ${x} {{x}} {{baseUrl}} {{$guid}} {{{1+1}}} \\{\\{y\\}\\} \\n $& %41 a+b&c=d ### // <---> {"
	// Postman has no way to keep these as text in a value that is known only at run time.
	noVariables = strings.NewReplacer("{{baseUrl}}", "", "{{$guid}}", "")
	manyLines   = "\n### a\n# b\n  // c\n/*\n@d = 1\n?? status == 1\n> {%\n>> out.txt\n< nowhere.txt\n<a>\n>\nGET /e\nHTTP/1.1 200 OK\n" +
		"ws://f\nquery g {\n}\n{{\nh\n}}\n===\n\n\n# CUSTOM CODE START\ncr\r\nlf\ttab 中文 \u2028 😀 " + oneLine + ",\n \n"
)

// heard is a server that notes each value that it is sent, by request and place.
type heard struct {
	sync.Mutex
	values map[string]string
}

func (h *heard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.Lock()
	defer h.Unlock()
	segments := strings.Split(r.URL.EscapedPath(), "/")
	note := func(place, value string) { h.values[segments[1]+" "+place] = value }
	if len(segments) > 2 {
		value, _ := url.PathUnescape(strings.Join(segments[2:], "//"))
		note("path", value)
	}
	for _, name := range []string{"X-Value", "Cookie"} {
		if value := r.Header.Get(name); value != "" {
			note(name, value)
		}
	}
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind {
	case "application/json":
		var members map[string]any
		if err := json.NewDecoder(r.Body).Decode(&members); err != nil {
			note("error", err.Error())
		}
		for key, value := range members {
			note("json "+key, fmt.Sprintf("%#v", value))
		}
	case "text/plain":
		body, _ := io.ReadAll(r.Body)
		note("raw", string(body))
	}
	if r.ParseMultipartForm(1<<20) == nil {
		for name, files := range r.MultipartForm.File {
			file, _ := files[0].Open()
			content, _ := io.ReadAll(file)
			note("file "+name, files[0].Filename+" "+files[0].Header.Get("Content-Type")+" "+string(content))
		}
	}
	for name, values := range r.Form {
		note("field "+name, strings.Join(values, "|"))
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"short": noVariables.Replace(oneLine), "long": manyLines, "bare": noVariables.Replace(manyLines), "plain": "abc", "n": 7})
}

// everyPlace sends a value in each place that a request has, and says what must arrive. Where a text has
// no escapes, it sends the value named bare.
func everyPlace(tag string, value flow.Text, is string, bare flow.Text, bareIs string) ([]flow.Step, map[string]string) {
	at := func(name string) flow.URL { return flow.URL{Path: flow.Text("/" + tag + name)} }
	fields := []flow.Pair{{Name: "a {{b}}", Value: value}, {Name: "twice", Value: "1"}, {Name: "twice", Value: "2"}}
	steps := []flow.Step{
		post(at("json").Path, object("whole", value, "part", "{"+value+"}", "{{key}}", flow.Number("1.5"))),
		send(flow.Request{Method: "POST", URL: at("form"), Form: fields}),
		send(flow.Request{Method: "PUT", URL: at("raw"), Raw: bare}),
		send(flow.Request{Method: "POST", URL: at("parts"), Multipart: true, Form: []flow.Pair{{Name: "a {{b}}", Value: bare}}}, status(200)),
	}
	return steps, map[string]string{
		tag + "json json whole": fmt.Sprintf("%#v", is), tag + "json json part": fmt.Sprintf("%#v", "{"+is+"}"), tag + "json json {{key}}": "1.5",
		tag + "form field a {{b}}": is, tag + "form field twice": "1|2", tag + "raw raw": bareIs, tag + "parts field a {{b}}": bareIs,
	}
}

func withHeader(path flow.Text, name string, value flow.Text) flow.Step {
	return send(flow.Request{Method: "GET", URL: flow.URL{Path: path}, Headers: []flow.Pair{{Name: name, Value: value}}})
}

// literalText is a flow whose values are all known when it is printed, which REST Client can send exactly.
func literalText(dir string) (*flow.Flow, map[string]string) {
	steps, want := everyPlace("literal", flow.Text(manyLines), manyLines, flow.Text(manyLines), manyLines)
	rowSteps, fromRow := everyPlace("row", variable("column"), manyLines, variable("column"), manyLines)
	upload := func(path flow.Text, file flow.File) flow.Step {
		return send(flow.Request{Method: "POST", URL: flow.URL{Path: path}, Multipart: true, Files: []flow.FilePart{{Field: "f", File: file}}})
	}
	f := test(append(append(steps, rowSteps...),
		withHeader("/header", "X-Value", flow.Text(oneLine+",")),
		withHeader("/cookie", "Cookie", "a=1; b=2"),
		get("/address/"+variable("column")+"?q="+variable("column")+"&r={{baseUrl}} é#fragment"),
		send(flow.Request{Method: "POST", URL: flow.URL{Path: "/table"}, Form: []flow.Pair{{Name: "a&b", Value: "c=d+e %41\n"}}}),
		upload("/disk", flow.File{Path: flow.Text(filepath.Join(dir, "up.txt")), MediaType: "text/csv"}),
		upload("/made", flow.File{Name: "made.json", MediaType: "application/json"}),
	)...)
	f.Rows, f.Name, f.Description, f.Notes = []flow.Object{object("column", manyLines)}, manyLines, manyLines, []string{"@import ./x.http", "testwright format 9"}
	f.Steps[0].Title, f.Steps[0].Notes = "@name "+manyLines, []string{"@disabled", manyLines}
	maps.Copy(want, fromRow)
	maps.Copy(want, map[string]string{
		"header X-Value": oneLine + ",", "cookie Cookie": "a=1; b=2", "table field a&b": "c=d+e %41\n",
		"address path": manyLines, "address field q": manyLines, "address field r": "{{baseUrl}} é",
		"disk file f": "up.txt text/csv {{baseUrl}}\n", "made file f": "made.json application/json {}",
	})
	return f, want
}

// lateText is a flow whose values are known only when it runs.
func lateText() (*flow.Flow, map[string]string) {
	f := test(keeping(get("/give", field("long", flow.Equals, flow.Text(manyLines))),
		fromField("LONG", "long"), fromField("BARE", "bare"), fromField("short", "short"), fromField("n", "n")),
		post("/typed", object("n", variable("n"), "text", "#"+variable("n"))), withHeader("/late", "X-Value", variable("short")))
	want := map[string]string{"typed json n": "7", "typed json text": `"#7"`, "late X-Value": noVariables.Replace(oneLine)}
	for tag, ref := range map[string]func(string) flow.Text{"captured": variable, "secret": secret} {
		steps, arrives := everyPlace(tag, ref("LONG"), manyLines, ref("BARE"), noVariables.Replace(manyLines))
		f.Steps = append(append(f.Steps, steps...), get(flow.Text("/"+tag+"/")+ref("LONG")+"?q="+ref("LONG")))
		maps.Copy(want, arrives)
		want[tag+" path"], want[tag+" field q"] = manyLines, manyLines
	}
	return f, want
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	for _, r := range runners {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			dir, h := t.TempDir(), &heard{values: map[string]string{}}
			server := httptest.NewServer(h)
			defer server.Close()
			testkit.Write(t, dir, map[string]string{"up.txt": "{{baseUrl}}\n"})
			literal, want := literalText(dir)

			late, arrives := lateText()
			maps.Copy(want, arrives)
			first, _ := r.write(t, dir, "literal", literal)
			second, _ := r.write(t, dir, "late", late)
			third, _ := r.write(t, dir, "nested", test(withHeader("/nested", "X-Value", secret("SHORT")), then(status(200))))
			given := map[string]string{"BASE_URL": server.URL + "/", "LONG": manyLines, "BARE": noVariables.Replace(manyLines), "SHORT": oneLine}
			failures := r.run(t, dir, given, []string{first, second, third})
			if want["nested X-Value"] = oneLine; r.name == "newman" {
				if !strings.Contains(fmt.Sprint(failures[third]), "would change the value of short") {
					t.Errorf("a value that Postman changes gave %q", failures[third])
				}
				want["nested X-Value"], failures[third] = "", nil
			}
			if all := slices.Concat(failures[first], failures[second], failures[third]); len(all) > 0 {
				t.Fatalf("%q", all)
			}
			h.expect(t, want)
		})
	}
}

func TestRestClientSendsTheSame(t *testing.T) {
	dir, h := t.TempDir(), &heard{values: map[string]string{}}
	server := httptest.NewServer(h)
	defer server.Close()
	testkit.Write(t, dir, map[string]string{"up.txt": "{{baseUrl}}\n"})
	f, want := literalText(dir)
	f.Origins[0].URL = server.URL
	numeric := &flow.Shape{Type: flow.Record, Keys: []flow.ShapeKey{{Name: "n", Shape: flow.Shape{Type: flow.Numeric}}}}
	f.Steps = append(f.Steps,
		keeping(get("/give", answer(flow.ResponseCheck{Shape: numeric})), fromField("plain", "plain"), fromField("n", "n")),
		post("/kept/"+variable("plain"), object("plain", variable("plain"), "n", variable("n"), "secret", secret("A_SECRET"))))
	maps.Copy(want, map[string]string{"kept path": "abc", "kept json plain": `"abc"`, "kept json n": "7", "kept json secret": `"hush"`})
	// As browsers do, it ends each line of a multipart field with CRLF.
	for _, place := range []string{"literalparts field a {{b}}", "rowparts field a {{b}}"} {
		want[place] = strings.ReplaceAll(want[place], "\n", "\r\n")
	}
	file, printed := runners[1].write(t, dir, "literal", f)
	text, err := os.ReadFile(filepath.Join(dir, file))
	testkit.Must(t, err)
	if sent := sendAsRestClient(t, dir, string(text), map[string]string{"A_SECRET": "hush"}); sent != printed.Steps {
		t.Errorf("REST Client finds %d requests, and there are %d", sent, printed.Steps)
	}
	h.expect(t, want)
}

func (h *heard) expect(t *testing.T, want map[string]string) {
	t.Helper()
	h.Lock()
	defer h.Unlock()
	for place, value := range want {
		if got := h.values[place]; got != value {
			t.Errorf("%s:\n got %q\nwant %q", place, got, value)
		}
	}
}
