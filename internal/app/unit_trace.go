package app

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
	"github.com/testwright/testwright/internal/unit/crashlog"
)

// A loggedCrash is a stack trace that a backend reported during a test.
type loggedCrash struct {
	text    string
	match   timeline.Match
	crashes []crashlog.Crash
}

// certainty ranks the ways in which a backend's event is tied to a test.
var certainty = map[timeline.Match]int{timeline.ByTraceID: 2, timeline.ByTime: 1}

// backendCrashes returns those of a timeline: the surest to be its own first, and of those the last.
func backendCrashes(t *timeline.Timeline) (found []loggedCrash) {
	for _, e := range slices.Backward(t.Events) {
		isBackend := e.Type == timeline.BackendLog || e.Type == timeline.BackendSpan
		if !isBackend || e.StackTrace == "" && !strings.Contains(e.Message, "\n") {
			continue
		}
		text := cmp.Or(e.Message, e.Error) + "\n" + e.StackTrace
		if crashes := crashlog.Find(text); len(crashes) > 0 {
			found = append(found, loggedCrash{text, e.Match, crashes})
		}
	}
	slices.SortStableFunc(found, func(a, b loggedCrash) int { return certainty[b.match] - certainty[a.match] })
	return found
}

// UnitCommandFor returns the command that reproduces a crash in a timeline's backend logs, or "" if they have none.
func UnitCommandFor(t *timeline.Timeline) string {
	if len(backendCrashes(t)) == 0 {
		return ""
	}
	return "testwright unit --from-trace " + t.TraceID
}

// readTrace turns FromTrace into a crash log and, unless the request has one, the source that crashed.
func (r *unitRun) readTrace() error {
	switch {
	case r.FromTrace == "":
		return nil
	case r.CrashLog != "":
		return diag.New("both a crash log and a trace were given").Hint("use one or the other")
	}
	logged, err := withStore(r.Env, r.crashesOfTrace)
	if err != nil {
		return err
	}
	r.CrashLogName, r.FirstFunction = "trace "+r.FromTrace, true
	if len(r.Paths) > 0 || r.Module+r.Code != "" {
		for _, crash := range slices.Backward(*logged) {
			r.CrashLog += crash.text + "\n"
		}
		return nil
	}
	files := projectFiles{root: r.Root}
	for _, crash := range *logged {
		if source := files.crashedIn(crash.crashes); source != "" {
			if r.CrashLog, r.Paths = crash.text, []string{source}; crash.match == timeline.Ambiguous {
				r.warn("other tests were running when this crash was logged, so it may be theirs")
			}
			return nil
		}
	}
	crash := (*logged)[0].crashes[0]
	last := crash.Frames[len(crash.Frames)-1]
	return diag.New("the %s in trace %s passed through no source file of this project: it was raised at %s:%d", crash.Type, r.FromTrace, last.File, last.Line).
		Hint("name the source too, as in `testwright unit PATH --from-trace %s`", r.FromTrace)
}

// crashesOfTrace takes, for a run's id, the first failed test that has any.
func (r *unitRun) crashesOfTrace(s *store.Store) (*[]loggedCrash, error) {
	run, traceID, err := find(s, r.FromTrace)
	if err != nil {
		return nil, err
	}
	attempts, err := s.Attempts(run.ID)
	if err != nil {
		return nil, err
	}
	attempts = slices.DeleteFunc(attempts, func(a timeline.Attempt) bool {
		return a.TraceID != traceID && (traceID != "" || a.Status != timeline.Failed && a.Status != timeline.Crashed)
	})
	for t, err := range s.Timelines(attempts) {
		if err != nil {
			return nil, err
		}
		if found := backendCrashes(t); len(found) > 0 {
			return &found, nil
		}
	}
	return nil, diag.New("the backend logs of %s hold no Python traceback or JavaScript stack trace", r.FromTrace).
		Hint("`testwright trace` captures them with --backend or --log; `testwright show %s` has what it saw", r.FromTrace)
}

// projectFiles finds the files that frames name. The backend may have run in a container, or from a build.
type projectFiles struct {
	root   string
	byStem map[string][]string
}

// foreignFolders hold code that is not the project's own.
var foreignFolders = []string{"node_modules", "site-packages", "dist-packages", "__pycache__"}

// buildFolders hold what was compiled from other files.
var buildFolders = []string{"dist", "build", "out"}

func hasFolder(file string, names []string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(folder string) bool { return slices.Contains(names, folder) })
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// crashedIn returns the source of the innermost frame that is the project's, or "".
func (p *projectFiles) crashedIn(crashes []crashlog.Crash) string {
	for _, crash := range crashes {
		for _, frame := range slices.Backward(crash.Frames) {
			if source := p.sourceOf(frame); source != "" {
				return source
			}
		}
	}
	return ""
}

func (p *projectFiles) sourceOf(frame crashlog.Frame) string {
	logged := strings.ReplaceAll(frame.File, `\`, "/")
	entry := languageOfFile(logged)
	isLibrary := hasFolder(logged, foreignFolders) || strings.HasPrefix(logged, "node:") || strings.Contains(strings.ToLower(logged), "/lib/python")
	if entry == nil || isLibrary {
		return ""
	}
	if _, err := os.Stat(frame.File); err == nil && filepath.IsAbs(frame.File) && !isWithin(realPath(p.root), realPath(frame.File)) && isPythonLibrary(frame.File) {
		return ""
	}
	// A source beats its compiled copy, and then the longer shared path wins.
	fitness := func(file string) int {
		inProject, _ := filepath.Rel(p.root, file) // it was found under the root
		asLogged := strings.TrimSuffix(file, filepath.Ext(file)) + path.Ext(logged)
		score := 2 * frame.SharedEnd(asLogged)
		if hasFolder(filepath.ToSlash(inProject), buildFolders) {
			score -= 1000
		}
		if strings.Contains(filepath.Ext(file), "ts") {
			score++
		}
		return score
	}
	files := slices.DeleteFunc(slices.Clone(p.named(stemOf(logged))), func(file string) bool { return languageOfFile(file) != entry })
	if len(files) == 0 {
		return ""
	}
	return slices.MaxFunc(files, func(a, b string) int { return fitness(a) - fitness(b) })
}

// isPythonLibrary recognises the standard library wherever it is installed.
func isPythonLibrary(file string) bool {
	for folder := filepath.Dir(file); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if stamp(filepath.Join(folder, "os.py")) != "" {
			return true
		}
	}
	return false
}

func (p *projectFiles) named(stem string) []string {
	if p.byStem != nil {
		return p.byStem[stem]
	}
	p.byStem = map[string][]string{}
	_ = filepath.WalkDir(p.root+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && filepath.Clean(file) != p.root && (entry.Name()[0] == '.' || slices.Contains(foreignFolders, entry.Name())):
			return filepath.SkipDir
		case !entry.IsDir() && languageOfFile(file) != nil:
			p.byStem[stemOf(entry.Name())] = append(p.byStem[stemOf(entry.Name())], file)
		}
		return nil
	})
	return p.byStem[stem]
}
