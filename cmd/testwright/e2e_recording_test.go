package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/testkit/rig"
)

func recordingProject(t *testing.T) (*rig.Project, workspace) {
	t.Helper()
	if testing.Short() {
		t.Skip("records and replays in a browser")
	}
	t.Parallel()
	project, err := rig.NewProject(t.TempDir(), binary)
	must(t, err)
	return project, workspace{dir: project.Dir}
}

// expectReplay runs a generated test, which must pass if failure is empty, and else fail with it.
func expectReplay(t *testing.T, project *rig.Project, path, url, failure string) {
	t.Helper()
	verdict, err := project.Replay(t.Context(), path, url, "PASSWORD="+rig.BoardPassword)
	must(t, err)
	if verdict.Passed != (failure == "") || !strings.Contains(verdict.Failure, failure) {
		t.Errorf("passed=%t, want the failure %q\n%s\n%s", verdict.Passed, failure, verdict.Failure, workspace{dir: project.Dir}.read(t, path))
	}
}

func TestRecordedBoardBecomesATest(t *testing.T) {
	project, w := recordingProject(t)
	must(t, project.Record(testkit.StartExample(t), 300*time.Millisecond, rig.BoardTour))
	test, err := project.Generate(t.Context())
	must(t, err)
	expectText(t, w.read(t, test.Path), `env\('PASSWORD'\)`, `POST /api/tasks`, `Task added`, `task\.created`,
		`Not checked \(polling\): GET /api/status`, `![0-9a-f]{8}-[0-9a-f]{4}-`, `!\[secret:`)
	expectReplay(t, project, test.Path, testkit.StartExample(t), "")
	expectReplay(t, project, test.Path, testkit.StartExample(t, "--fault", "create-crash"), "POST /api/tasks")
	if again, err := project.Generate(t.Context()); err != nil || again.Status != "unchanged" {
		t.Errorf("generating again gave %q, %v", again.Status, err)
	}

	collection, err := project.Generate(t.Context(), "--framework", "postman", "--base-url", testkit.StartExample(t))
	must(t, err)
	w.exits(t, 0, testkit.Bin("newman"), "run", collection.Path, "--env-var", "PASSWORD="+rig.BoardPassword)
}

// The helpdesk has what the board lacks, and is used as fast as a script can.
func TestRecordedHelpdeskBecomesATest(t *testing.T) {
	project, w := recordingProject(t)
	url := startHelpdesk(t, 4100, false)
	must(t, project.Record(url, 0, func(p *rig.Person) {
		p.Write("[name=subject]", "The printer is on fire")
		p.See("text=2 similar tickets")
		p.Click("text=Open ticket")
		p.See("text=Ticket #4101")
		p.Click("text=Export")
		p.Rest(time.Second)
		p.Open(url + "/tickets/4101?view=full")
		p.Click("text=Close ticket")
		p.See("text=Ticket closed")
		p.Click("text=Help")
		p.Rest(time.Second)
	}))
	test, err := project.Generate(t.Context())
	must(t, err)
	expectText(t, w.read(t, test.Path), `POST /graphql Similar`, `POST /tickets`, `saved\.ticketId`, `The chat widget is not set up`, `tickets\.csv`, `!4101`)
	expectReplay(t, project, test.Path, startHelpdesk(t, 8200, false), "")
	expectReplay(t, project, test.Path, startHelpdesk(t, 8200, true), "GraphQL errors")

	requests, err := project.Generate(t.Context(), "--framework", "restclient", "--base-url", startHelpdesk(t, 9300, false))
	must(t, err)
	w.exits(t, 0, testkit.Bin("httpyac"), "send", "--all", requests.Path)
}

// startHelpdesk numbers its tickets from after lastID. A broken one cannot close them, and still answers 200.
func startHelpdesk(t *testing.T, lastID int64, broken bool) string {
	page, token := template.Must(template.ParseFiles("testdata/helpdesk/page.html")), rand.Text()
	var ticket atomic.Int64
	ticket.Store(lastID)
	exists := func(id string) bool { return id == fmt.Sprint(ticket.Load()) }
	mux := http.NewServeMux()
	mux.Handle("GET /page.js", http.FileServer(http.Dir("testdata/helpdesk")))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _ = page.Execute(w, map[string]string{"Token": token}) })
	mux.HandleFunc("GET /unread", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"unread": 0}`) })
	mux.HandleFunc("GET /help", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<h1>How to get help</h1>") })
	mux.HandleFunc("GET /export", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=tickets.csv")
		_, _ = fmt.Fprintln(w, "id,subject")
	})
	mux.HandleFunc("POST /tickets", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("csrf_token") != token {
			http.Error(w, "wrong token", http.StatusForbidden)
			return
		}
		http.Redirect(w, r, fmt.Sprint("/tickets/", ticket.Add(1)), http.StatusSeeOther)
	})
	mux.HandleFunc("GET /tickets/{id}", func(w http.ResponseWriter, r *http.Request) {
		if !exists(r.PathValue("id")) {
			http.NotFound(w, r)
			return
		}
		_ = page.Execute(w, map[string]string{"Ticket": r.PathValue("id"), "Now": time.Now().Format(time.TimeOnly)})
	})
	mux.HandleFunc("POST /graphql", func(w http.ResponseWriter, r *http.Request) {
		var sent struct{ Variables struct{ ID string } }
		_ = json.NewDecoder(r.Body).Decode(&sent)
		w.Header().Set("Content-Type", "application/json")
		switch id := sent.Variables.ID; {
		case id == "":
			_, _ = fmt.Fprint(w, `{"data": {"similar": 2}}`)
		case broken || !exists(id):
			_, _ = fmt.Fprint(w, `{"data": {"close": null}, "errors": [{"message": "no such ticket"}]}`)
		default:
			_, _ = fmt.Fprintf(w, `{"data": {"close": {"id": %q}}}`, id)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
