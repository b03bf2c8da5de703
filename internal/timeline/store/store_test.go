package store

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

var epoch = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func at(ms int) time.Time { return epoch.Add(time.Duration(ms) * time.Millisecond) }

func open(t *testing.T, root string, options Options) *Store {
	t.Helper()
	s, err := Open(root, options)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, s.Close()) })
	return s
}

func begin(t *testing.T, s *Store, run timeline.Run) *Writer {
	t.Helper()
	w, err := s.Begin(run)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = w.Close(nil) })
	return w
}

func logAt(ms int, message, traceID string) timeline.Event {
	return timeline.Event{Time: at(ms), Type: timeline.BackendLog, Message: message, TraceID: traceID}
}

func messages(t *timeline.Timeline) string {
	var all []string
	for _, e := range t.Events {
		all = append(all, strings.TrimSuffix(e.Message+"/"+string(e.Match), "/"))
	}
	return strings.Join(all, " ")
}

func TestReadingCreatesNothing(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	s := open(t, root, Options{})
	runs, err := s.Runs(0)
	testkit.Must(t, err)
	latest, err := s.Latest(timeline.Recording)
	testkit.Must(t, err)
	_, _, err = s.Find("abcd")
	if entries, _ := os.ReadDir(root); len(runs) > 0 || latest != nil || !errors.Is(err, ErrNotFound) || len(entries) > 0 {
		t.Errorf("got %v, %v, %v and %v", runs, latest, err, entries)
	}
}

// writeSample also made the frozen stores in testdata.
func writeSample(t *testing.T, s *Store) {
	w := begin(t, s, timeline.Run{ID: "aaaa01", Kind: timeline.Traced, Command: []string{"npm", "test"}, StartedAt: epoch, CompletedAt: at(9000)})
	w.Add("", logAt(2600, "late", "B1"))
	w.Add("b1", timeline.Event{Time: at(900), Type: timeline.Console, Message: "second"})
	testkit.Must(t, w.Flush())
	w.Add("b1", timeline.Event{Time: at(100), Type: timeline.Console, Message: "first"})
	w.Add("c3", timeline.Event{Time: at(3100), Type: timeline.Step, Message: "last-sign", DurationMS: 100})
	for ms, message := range map[int]string{-5: "before", 950: "alone", 1500: "both", 2800: "between", 3150: "dying", 5000: "after"} {
		w.Add("", logAt(ms, message, ""))
	}
	w.Add("", logAt(1600, "named", "b2"))
	w.Add("", logAt(2200, "foreign", "ffff"))
	w.Attempt(timeline.Attempt{TraceID: "b1", TestName: "one", StartedAt: at(0)})
	w.Attempt(timeline.Attempt{TraceID: "b2", TestName: "two", Status: timeline.Passed, StartedAt: at(1000), DurationMS: 1500})
	w.Attempt(timeline.Attempt{TraceID: "skip", TestName: "skipped", Status: timeline.Skipped, StartedAt: at(940), CompletedAt: at(960)})
	w.Attempt(timeline.Attempt{TraceID: "c3", TestName: "three", StartedAt: at(3000)})
	w.Attempt(timeline.Attempt{TraceID: "b1", TestName: "one", Status: timeline.Failed, StartedAt: at(0), CompletedAt: at(2000), Failure: &timeline.Failure{Message: "no"}})
	w.Note("capped")
	w.Note("capped")
	testkit.Must(t, w.Close(new(1)))
	testkit.Must(t, s.SetExtra("aaaa01", "summary", []byte(`{"a":1}`)))
	w = begin(t, s, timeline.Run{ID: "aaaa02", Kind: timeline.Recording, Name: "login", StartedAt: epoch, CompletedAt: at(700)})
	w.Add(w.ID(), timeline.Event{Time: at(1), Type: timeline.Input.Type(), Action: &timeline.Action{Kind: timeline.Input, Value: "admin", Secret: "Password"}})
	testkit.Must(t, w.Close(nil))
}

func checkSample(t *testing.T, s *Store) {
	want := []string{
		"one failed 0: first second alone/time both/ambiguous late/trace_id",
		"skipped skipped 0: ",
		"two passed 1500: both/ambiguous named/trace_id foreign/time",
		"three crashed 200: last-sign dying/time",
	}
	attempts, err := s.Attempts("aaaa01")
	testkit.Must(t, err)
	var streamed, single []string
	describe := func(t *timeline.Timeline) string {
		return fmt.Sprint(t.TestName, " ", t.Status, " ", t.DurationMS, ": ", messages(t))
	}
	for each, err := range s.Timelines(attempts) {
		testkit.Must(t, err)
		one, err := s.Timeline(each.TraceID)
		testkit.Must(t, err)
		streamed, single = append(streamed, describe(each)), append(single, describe(one))
	}
	if !slices.Equal(streamed, want) || !slices.Equal(single, want) {
		t.Errorf("got %q\nand %q", streamed, single)
	}
	run, err := s.Latest(timeline.Traced, timeline.Played)
	testkit.Must(t, err)
	extra, err := s.Extra(run.ID, "summary")
	testkit.Must(t, err)
	tally, err := s.Tally(run.ID)
	testkit.Must(t, err)
	if *run.ExitStatus != 1 || run.Killed || len(run.Notes) != 1 || string(extra) != `{"a":1}` || tally[timeline.Crashed] != 1 {
		t.Errorf("got %+v with %s and %v", run, extra, tally)
	}
	recorded, err := s.Timeline("aaaa02")
	testkit.Must(t, err)
	if recorded.Status != timeline.Recorded || recorded.DurationMS != 700 || recorded.Events[0].Action.Value != "[secret:PASSWORD]" {
		t.Errorf("got %+v", recorded)
	}
}

var freeze = flag.Bool("freeze", false, "save a sample of the current schema in testdata, unless it has one")

func TestBackendEventsAreJoinedWhenRead(t *testing.T) {
	t.Parallel()
	s := open(t, filepath.Join(t.TempDir(), "a b#c?d%20é"), Options{})
	writeSample(t, s)
	checkSample(t, s)
	if ignore, _ := os.ReadFile(filepath.Join(s.root, ".testwright", ".gitignore")); !strings.Contains(string(ignore), "\n*\n") {
		t.Errorf("the store does not ignore itself: %q", ignore)
	}
	if *freeze {
		_, err := s.db.Exec("VACUUM INTO ?", fmt.Sprintf("testdata/v%d.db", len(migrations)))
		testkit.Must(t, err)
	}
}

func frozen(t *testing.T, version int) string {
	root := t.TempDir()
	data, err := os.ReadFile(fmt.Sprintf("testdata/v%d.db", version))
	testkit.Must(t, err)
	testkit.Write(t, root, map[string]string{".testwright/store.db": string(data)})
	return root
}

func TestEveryReleasedVersionOpens(t *testing.T) {
	t.Parallel()
	for i := range migrations {
		checkSample(t, open(t, frozen(t, i+1), Options{}))
	}
}

func TestMigrationIsAllOrNothingAndNewerStoresAreRefused(t *testing.T) {
	t.Parallel()
	root := frozen(t, 1)
	db, err := sql.Open("sqlite", address(filepath.Join(root, ".testwright", "store.db")))
	testkit.Must(t, err)
	defer func() { testkit.Must(t, db.Close()) }()
	if migrate(db, slices.Concat(migrations, []string{"DROP TABLE chunks", "NOT SQL"})) == nil {
		t.Fatal("a broken migration passed")
	}
	checkSample(t, open(t, root, Options{}))
	testkit.Must(t, migrate(db, slices.Concat(migrations, []string{"ALTER TABLE runs ADD COLUMN more"})))
	if _, err := Open(root, Options{}); err == nil || !strings.Contains(err.Error(), "a newer testwright") || diag.HintOf(err) != "upgrade testwright" {
		t.Errorf("got %v", err)
	}
}

func TestDamagedStoreIsLeftAlone(t *testing.T) {
	t.Parallel()
	root, text := t.TempDir(), strings.Repeat("not a database ", 100)
	testkit.Write(t, root, map[string]string{".testwright/store.db": text})
	_, err := Open(root, Options{})
	if after, _ := os.ReadFile(filepath.Join(root, ".testwright", "store.db")); err == nil || !strings.Contains(err.Error(), "store.db: the store is damaged") || string(after) != text {
		t.Errorf("got %v", err)
	}
}

func TestFind(t *testing.T) {
	t.Parallel()
	s := open(t, frozen(t, 1), Options{})
	w := begin(t, s, timeline.Run{ID: "bbbb01", Kind: timeline.Traced, Name: "login"})
	w.Attempt(timeline.Attempt{TraceID: "cdef99"})
	testkit.Must(t, w.Flush())
	for given, want := range map[string]string{
		"aaaa01": "aaaa01 ", "aaaa02": "aaaa02 aaaa02", "b1": "aaaa01 b1", "login": "bbbb01 ", "bbbb": "bbbb01 ", "CDEF": "bbbb01 cdef99",
		"aaaa": "several ids", "cde": "has no run", "": "has no run", "%": "has no run",
	} {
		run, traceID, err := s.Find(given)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && run.ID+" "+traceID != want {
			t.Errorf("%q gave %v, %q, %v", given, run, traceID, err)
		}
	}
}

func TestPruningSparesNamedLiveAndOtherKinds(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir(), Options{KeepRuns: 2})
	begin(t, s, timeline.Run{ID: "live", Kind: timeline.Traced})
	var screenshots []string
	for _, run := range []timeline.Run{
		{ID: "named", Kind: timeline.Traced, Name: "keep"}, {ID: "recording", Kind: timeline.Recording},
		{ID: "1", Kind: timeline.Traced}, {ID: "2", Kind: timeline.Traced}, {ID: "3", Kind: timeline.Traced},
	} {
		w := begin(t, s, run)
		w.Add("t"+run.ID, timeline.Event{Message: "event of " + run.ID})
		path, err := w.Screenshot("../../t"+run.ID, []byte("png"))
		testkit.Must(t, errors.Join(err, w.Close(nil)))
		if screenshots = append(screenshots, filepath.Join(s.root, path)); !strings.HasPrefix(path, ".testwright/runs/") {
			t.Errorf("the screenshot went to %s", path)
		}
	}
	left, err := read(s, column[string], "SELECT id FROM runs ORDER BY seq")
	testkit.Must(t, err)
	_, err = os.Stat(screenshots[2])
	_, kept := os.Stat(screenshots[3])
	if strings.Join(left, " ") != "live named recording 2 3" || !errors.Is(err, fs.ErrNotExist) || kept != nil {
		t.Errorf("left: %v; screenshots: %v, %v", left, err, kept)
	}
	if chunks, err := read(s, column[int], "SELECT id FROM chunks"); len(chunks) != 4 {
		t.Errorf("%d chunks are left: %v", len(chunks), err)
	}
}

func onDisk(t *testing.T, s *Store) string {
	t.Helper()
	// Another process reads, since closing a descriptor here would drop SQLite's locks.
	out, err := child(s.root, "dump").Output()
	testkit.Must(t, err)
	return string(out)
}

func TestNoSecretReachesTheDisk(t *testing.T) {
	t.Setenv("SERVICE_TOKEN", "from-the-environment-1")
	s := open(t, t.TempDir(), Options{Redact: []string{`ACME-\d+`}})
	w := begin(t, s, timeline.Run{Kind: timeline.Traced, Command: []string{"run", "--password", "on-the-command-line"}})
	w.Attempt(timeline.Attempt{TraceID: "t", Failure: &timeline.Failure{Message: "got from-the-environment-1"}})
	w.Add("t", timeline.Event{Message: "visible ACME-123", HTTP: &timeline.HTTP{RequestHeaders: map[string]string{"cookie": "a=in-a-cookie"}}})
	w.Note("dropped on-the-command-line")
	testkit.Must(t, errors.Join(w.Flush(), s.SetExtra(w.ID(), "k", []byte(`{"password":"in-an-extra"}`))))
	expectClean := func(secrets ...string) {
		t.Helper()
		disk := onDisk(t, s)
		for _, secret := range secrets {
			if strings.Contains(disk, secret) || !strings.Contains(disk, "visible [secret:SECRET]") {
				t.Errorf("the disk has %s, or has not the event", secret)
			}
		}
	}
	expectClean("on-the-command-line", "from-the-environment-1", "ACME-123", "in-a-cookie", "in-an-extra")

	// These are saved, and buried, before anything shows them to be secret.
	const late = "r3c0gn1s3d-l4t3"
	w.Add("t", timeline.Event{Message: strings.Repeat("long ", 9000) + late})
	w.Attempt(timeline.Attempt{TraceID: "u", TestName: "test[" + late + "]"})
	w.Note("about " + late)
	for range 40 {
		w.Add("t", timeline.Event{Message: strings.Repeat("filler ", recentBytes/200)})
		testkit.Must(t, w.Flush())
	}
	if !strings.Contains(onDisk(t, s), late) {
		t.Fatal("the test cannot see what is on the disk")
	}
	w.Add("t", timeline.Event{HTTP: &timeline.HTTP{RequestHeaders: map[string]string{"authorization": "Bearer " + late}}})
	testkit.Must(t, w.Close(nil))
	expectClean(late)
}

func TestConcurrentAddsAreFlushedUnaskedAndInBoundedMemory(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir(), Options{})
	w := begin(t, s, timeline.Run{Kind: timeline.Recording})
	var adders sync.WaitGroup
	for range 4 {
		adders.Go(func() {
			for range 50 {
				w.Add(w.ID(), timeline.Event{Message: strings.Repeat("x", 50_000)})
				w.mu.Lock()
				if w.pending.size > maxBuffered+250_000 {
					t.Errorf("%d bytes are buffered", w.pending.size)
				}
				w.mu.Unlock()
			}
		})
	}
	adders.Wait()
	eventually(t, func() bool {
		recorded, err := s.Timeline(w.ID())
		return err == nil && recorded.Status == timeline.Running && len(recorded.Events) == 200
	})
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came true")
		}
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir(), Options{})
	w := begin(t, s, timeline.Run{Kind: timeline.Recording})
	// SQLite gives the same error at this limit as on a full disk.
	s.db.SetMaxOpenConns(1)
	limit := func(pages int) {
		_, err := s.db.Exec(fmt.Sprint("PRAGMA max_page_count = ", pages))
		testkit.Must(t, err)
	}
	add := func(message string, size int) {
		w.Add(w.ID(), timeline.Event{Message: message, StackTrace: strings.Repeat("x", size)})
	}
	add("before", 1)
	testkit.Must(t, w.Flush())
	limit(1)
	add("waited", 100_000)
	if err := w.Flush(); !strings.Contains(diag.HintOf(err), "free space") {
		t.Errorf("got %v", err)
	}
	limit(10_000)
	testkit.Must(t, w.Flush())
	limit(1)
	add("lost", 100_000)
	if err := w.Close(nil); err == nil || !strings.Contains(err.Error(), "1 of the run's events could not be saved") {
		t.Errorf("got %v", err)
	}
	recorded, err := s.Timeline(w.ID())
	testkit.Must(t, err)
	if run, _ := s.Run(w.ID()); messages(recorded) != "before waited" || run.Killed || len(run.Notes) != 1 {
		t.Errorf("got %s in %+v", messages(recorded), run)
	}
}
