package apitest_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
)

func fixture(t *testing.T, forbidden *atomic.Int32) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/item/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Next", "/item/9?page=2")
		_, _ = io.WriteString(w, `{"id": 9, "name": "nine", "tags": ["a"], "errors": ["no"]}`)
	})
	mux.HandleFunc("/v1/inner", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Millisecond) })
	mux.HandleFunc("/never", func(http.ResponseWriter, *http.Request) { forbidden.Add(1) })
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "s-42", Path: "/"})
		http.Redirect(w, r, "/home", http.StatusFound)
	})
	mux.HandleFunc("GET /home", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `<input name="csrf" value="c7"> `+r.Header.Get("Cookie"))
	})
	mux.Handle("/moved", http.RedirectHandler("/echo", http.StatusTemporaryRedirect))
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// verdict is a flow, with a word from each failure that it must have, in order, and one from its warnings.
type verdict struct {
	name    string
	flow    *flow.Flow
	fails   []string
	warning string
}

func verdicts(url string) []verdict {
	type text = flow.Text
	is := func(op flow.Op, value flow.Value) flow.Expect { return flow.Expect{Op: op, Value: value} }
	body := func(part text) flow.Check { return answer(flow.ResponseCheck{Body: new(is(flow.Contains, part))}) }
	header := func(e flow.Expect) flow.Check {
		return answer(flow.ResponseCheck{Headers: []flow.HeaderCheck{{Name: "X-Next", Expect: e}}})
	}
	shape := func(id flow.JSONType) flow.Check {
		return answer(flow.ResponseCheck{Shape: &flow.Shape{Type: flow.Record, Keys: []flow.ShapeKey{{Name: "id", Shape: flow.Shape{Type: id}}}}})
	}
	sent := func(name string, value flow.Value) flow.Check {
		return answer(flow.ResponseCheck{RequestFields: []flow.FieldCheck{{Path: flow.FieldPath{name}, Expect: is(flow.Equals, value)}}})
	}
	compare := func(subject text, e flow.Expect) flow.Check {
		return flow.Check{Kind: flow.Compare, Subject: subject, Expect: e}
	}
	cookie := func(value text) flow.Check {
		return flow.Check{Kind: flow.Cookie, Key: "sid", Expect: is(flow.Equals, value)}
	}
	mapped := func(expected int) flow.Step {
		request := &flow.Request{Method: "GET", URL: flow.URL{Path: "/item/1"}}
		return flow.Step{Action: flow.Action{Kind: flow.RunCode, Code: &flow.Code{
			Name: "look", Params: object("code", flow.Number(fmt.Sprint(expected))), PostmanRequest: request, RestRequest: request,
			Postman: new("pm.response.to.have.status({{code}})"), RestStatus: expected,
		}}}
	}
	with := func(f *flow.Flow, change func(*flow.Flow)) *flow.Flow {
		change(f)
		return f
	}
	item, ok := get("/item/1", status(200)), status(200)
	click := flow.Step{Action: flow.Action{Kind: flow.Click, Target: element.By(element.CSS, "#save")}}
	recorded := click
	recorded.Calls, recorded.Checks = []flow.Step{item}, []flow.Check{answer(flow.ResponseCheck{Match: &flow.RequestMatch{Path: "/item/{id}"}, Status: 200})}
	login := flow.Request{Method: "POST", URL: flow.URL{Path: "/login"}, Form: []flow.Pair{{Name: "a", Value: "b"}}}
	stay := login
	stay.NoRedirect = true
	paused := item
	paused.Pause = time.Millisecond

	return []verdict{
		{name: "checks that hold", flow: test(paused, get("/item/1?q=a%20b", ok, shape(flow.Numeric), body("nine"), header(is(flow.Matches, text(`^/item/\d`))),
			field("id", flow.Equals, flow.Number("9")), field("id", flow.Differs, text("9")), field("id", flow.Greater, flow.Number("8")),
			field("tags", flow.Contains, text("a")), field("name", flow.IsPresent, nil), sent("q", text("a b")), answer(flow.ResponseCheck{Within: time.Minute})), mapped(200))},
		{name: "checks that do not", flow: test(
			post("/item/1", object("n", flow.Number("1")), status(201), shape(flow.String), body("ten"), header(is(flow.Equals, text("/"))), field("id", flow.Equals, text("9")),
				field("gone", flow.Differs, text("x")), sent("n", flow.Number("2")), answer(flow.ResponseCheck{NoGraphQLErrors: true})),
			get("/slow", answer(flow.ResponseCheck{Within: time.Millisecond})), mapped(204)),
			fails: []string{"201", "keys and types", "ten", "X-Next", "id ==", "gone", "sent n", "GraphQL", "within", "204"}},
		{name: "captures", flow: test(
			keeping(item, fromField("id", "id"), fromField("the tag", "tags", "0"), flow.Capture{Variable: "next", From: flow.FromHeader, Key: "X-Next"}),
			get(variable("next"), ok, field("id", flow.Equals, variable("id"))),
			keeping(send(login, ok, body("sid=s-42"), cookie("s-42")),
				flow.Capture{Variable: "id", From: flow.FromBody, Pattern: `value="(\w+)"`}, flow.Capture{Variable: "sid", From: flow.FromCookie, Key: "sid"}),
			post("/moved", object("all", variable("id")+variable("sid")+variable("the tag")), field("all", flow.Equals, text("c7s-42a"))),
			then(compare(variable("sid"), is(flow.Contains, text("42")))), send(stay, status(302)))},
		{name: "values that are wrong or missing", flow: test(keeping(item, fromField("id", "id"), fromField("lost", "nothing")),
			then(compare(variable("id"), is(flow.Less, flow.Number("9"))), cookie("other"))), fails: []string{"keep lost", "< 9", "sid"}},
		{name: "checks on earlier requests", flow: test(get("/item/1"), get("/absent"), keeping(post("/echo", object("id", flow.Number("9"))), fromField("id", "id")),
			then(ok, earlier(flow.RequestMatch{Path: "/absent"}, status(404)), earlier(flow.RequestMatch{Method: "get", Path: "/item/{id}"}, field("id", flow.Equals, variable("id"))),
				earlier(flow.RequestMatch{Path: "/item/1"}, field("name", flow.Equals, variable("id"))), earlier(flow.RequestMatch{Method: "PUT", Path: "/item/1"}, ok))),
			fails: []string{"name ==", "PUT /item/1, which is not sent"}, warning: "which is not sent"},
		{name: "GraphQL", flow: test(post("/echo", object("query", "query First { a }", "n", flow.Number("1"))), post("/echo", object("query", "{ second }")),
			then(earlier(flow.RequestMatch{Operation: "First"}, field("n", flow.IsPresent, nil)), earlier(flow.RequestMatch{Operation: "second"}, ok)))},
		{name: "rows", fails: []string{"n == ${out}"}, flow: with(test(post("/echo", object("n", variable("in")), field("n", flow.Equals, variable("out")))), func(f *flow.Flow) {
			f.Rows = []flow.Object{object("in", flow.Number("1"), "out", flow.Number("1")), object("in", flow.Number("2"), "out", flow.Number("3")), object("in", secret("WORD"), "out", "word")}
		})},
		{name: "origins", flow: with(test(item, send(flow.Request{Method: "GET", URL: flow.URL{Origin: 1, Path: "/inner"}}),
			send(flow.Request{Method: "GET", URL: flow.URL{Origin: 2, Path: "/inner"}}, ok), then(earlier(flow.RequestMatch{Path: "/v1/inner"}, ok))), func(f *flow.Flow) {
			f.Origins = []flow.Origin{{Variable: "SHOP_URL", URL: url + "/overridden"}, {Variable: "UNSET_URL", URL: url + "/v1"}, {Variable: "OFFICE_URL"}}
		})},
		{name: "an unset secret", flow: test(get("/never", ok), post("/never", object("a", secret("NOT_GIVEN")))), fails: []string{"Set the variable NOT_GIVEN", "..."}},
		{name: "browser steps", warning: "Click #save (the action, the check visible #done)", flow: test(
			flow.Step{Action: click.Action, Checks: []flow.Check{{Kind: flow.Visible, Target: element.By(element.CSS, "#done")}}},
			item, then(earlier(flow.RequestMatch{Path: "/by/the/page"}, status(500))))},
		{name: "a recording", flow: test(recorded), warning: "has the page's requests, but leaves out step 1, Click #save (the action)"},
		{name: "a value from the page", warning: "total comes from a step that is left out", fails: []string{"total comes from"},
			flow: test(keeping(click, flow.Capture{Variable: "total", From: flow.FromText}), item, get("/never/"+variable("total"), ok))},
		{name: "nothing checked", flow: test(get("/item/1")), fails: []string{"Nothing is checked"}, warning: "Nothing is checked"},
		{name: "actions only", flow: test(item).InStyle(flow.Minimal)},
		{name: "what cannot be done", warning: "needs a database", fails: []string{"TODO: pay", "TODO: shop", "SELECT 1", "TODO: paid", "X-Bad", "data.user"}, flow: test(
			flow.Step{Action: flow.Action{Kind: flow.Unmapped, Missing: &flow.Missing{Name: "pay"}}}, item,
			flow.Step{Action: flow.Action{Kind: flow.RunCode, Code: &flow.Code{Name: "shop", Playwright: new("x")}}},
			then(flow.Check{Kind: flow.Rows, Query: &flow.Query{SQL: "SELECT 1"}}, flow.Check{Kind: flow.UnmappedCheck, Missing: &flow.Missing{Name: "paid"}}),
			withHeader("/never", "X-Bad", "a\nb"), post("/never", flow.Ref(flow.Data, "data.user")))},
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	for _, r := range runners {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			var forbidden atomic.Int32
			dir, url := t.TempDir(), fixture(t, &forbidden)
			cases := verdicts(url)
			var files []string
			for i, c := range cases {
				file, printed := r.write(t, dir, fmt.Sprint("case", i), c.flow)
				warnings := slices.DeleteFunc(printed.Warnings, func(w string) bool { return strings.Contains(w, "REST Client cannot capture") })
				if all := strings.Join(warnings, "\n"); !strings.Contains(all, c.warning) || (all == "") != (c.warning == "") {
					t.Errorf("%s: the warnings are %q, want %q", c.name, all, c.warning)
				}
				files = append(files, file)
			}
			failures := r.run(t, dir, map[string]string{"BASE_URL": url, "OFFICE_URL": url + "/v1", "WORD": "word"}, files)
			for i, c := range cases {
				got, ran := failures[files[i]]
				if want, anyMore := strings.CutSuffix(strings.Join(c.fails, "\n"), "\n..."); anyMore && len(got) > 0 {
					got, c.fails = got[:1], []string{want}
				}
				if !ran || !slices.EqualFunc(got, c.fails, strings.Contains) {
					t.Errorf("%s: ran is %v, and the failures are\n%s\nwant %q", c.name, ran, strings.Join(got, "\n"), c.fails)
				}
			}
			if forbidden.Load() > 0 {
				t.Error("a request was sent that lacked a value")
			}
		})
	}
}

func TestNoRequestIsAnError(t *testing.T) {
	for _, r := range runners {
		_, err := r.print(test(flow.Step{Action: flow.Action{Kind: flow.Reload}}), flow.PrintOptions{})
		if err == nil || !strings.Contains(err.Error(), "a.yaml: there is no request") {
			t.Errorf("%s: %v", r.name, err)
		}
	}
}

func TestWhatIsReported(t *testing.T) {
	f := test(flow.Step{Action: flow.Action{Kind: flow.Unmapped, Missing: &flow.Missing{Name: "pay", Params: object("sum", flow.Number("5"))}}},
		post("/a", secret("B"), status(200), field("a", flow.Equals, secret("A"))), get("/b"))
	for _, r := range runners {
		file, printed := r.write(t, t.TempDir(), "a", f)
		_, again := r.write(t, t.TempDir(), "a", f)
		if printed.Steps != 2 || printed.Checks != 2 || !slices.Equal(printed.Secrets, []string{"A", "B", "BASE_URL"}) || again.Text != printed.Text ||
			!strings.Contains(printed.Text, "// TODO: Implement action 'pay'") {
			t.Errorf("%s: %+v", file, printed)
		}
	}
}
