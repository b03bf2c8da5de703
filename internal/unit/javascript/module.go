package javascript

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/javascript/printer"
	"github.com/testwright/testwright/internal/unit/javascript/probe"
	"github.com/testwright/testwright/internal/unit/javascript/project"
	"github.com/testwright/testwright/internal/unit/privacy"
	"github.com/testwright/testwright/internal/unit/remote"
)

var (
	importPatience = probe.Patience{Busy: 15 * time.Second, Wall: 2 * time.Minute}
	runPatience    = probe.Patience{Busy: 1500 * time.Millisecond, Wall: time.Minute}
)

// The search runs in UTC. Verification and further observations use other zones.
var zones = []string{"Pacific/Chatham", "America/St_Johns", "Asia/Kolkata"}

// metaVariable is what the probe's loader gives a file as its import.meta.
const metaVariable = "$tw_meta"

// module is a JavaScript or TypeScript module, imported in a confined process.
type module struct {
	node probe.Config
	// path is the real path of the source. A Ref's Module is a file's path from root.
	path, root string
	setup      string
	evidence   []string
	privacy    *privacy.Privacy

	loaded
	life     context.Context
	main     *process
	sessions atomic.Int64
	// aliases holds the project's files by those names for them that are not relative paths.
	aliases sync.Map
}

// loaded is the probe's answer to an import.
type loaded struct {
	Described *unit.Program `json:"program"`
	Styles    map[string]printer.Style
	Refusals  []string `json:"warnings"`
	Reads     []string
	Sources   []string `json:"files"`
}

// process is a probe that has imported the module. Its sessions take turns.
type process struct {
	turn    sync.Mutex
	conn    *probe.Conn
	variant int
}

func (m *module) load(ctx context.Context) (err error) {
	m.life, m.main = ctx, &process{}
	if m.main.conn, m.loaded, err = m.start(ctx, 0); err != nil {
		return err
	}
	m.Described.Dialect = dialect
	m.privacy.Learn(m.Reads, m.path)
	m.privacy.CleanProgram(m.Described)
	return nil
}

// start imports the module in a new process. Variant 0 is the one that is searched.
func (m *module) start(ctx context.Context, variant int) (*probe.Conn, loaded, error) {
	config := m.node
	if variant > 0 {
		config.TZ = zones[variant%len(zones)]
	}
	var reply loaded
	conn, err := probe.Start(ctx, config, m.answer)
	if err != nil {
		return nil, reply, err
	}
	request := map[string]any{
		"op": "load", "path": m.path, "root": m.root, "setup": m.setup, "variant": variant,
		"evidence": append([]string{}, m.evidence...), "local_texts": append(m.privacy.LocalTexts(), conn.Scratch()),
	}
	if err = conn.Call(ctx, importPatience, request, &reply); err == nil {
		return conn, reply, nil
	}
	_ = conn.Close()
	switch at := (diag.Pos{File: m.path}); {
	case errors.Is(err, probe.ErrStuck):
		err = diag.At(at, "the import does not finish").Hint("move what runs for long into a function")
	case errors.Is(err, probe.ErrDied):
		err = diag.At(at, "the import ended Node.js, or used more memory than it may: %w", err)
	}
	return nil, reply, err
}

// answer does for the probe what takes esbuild.
func (m *module) answer(q probe.Question) (any, error) {
	if q.Op == "strip" {
		code, err := project.Strip(q.Path, q.Text, metaVariable)
		return map[string]string{"text": code}, err
	}
	path := project.Resolve(q.Path, q.Text)
	isOwn := path != "" && packagesAbove(path) == packagesAbove(m.path)
	if isOwn && !strings.HasPrefix(q.Text, ".") {
		m.aliases.Store(q.Text, path)
	}
	return map[string]any{"path": path, "own": isOwn}, nil
}

// packagesAbove returns a path up to the installed package that it is in, or "" if it is in none.
func packagesAbove(path string) string {
	const folder = "/node_modules/"
	path = filepath.ToSlash(path)
	at := strings.LastIndex(path, folder)
	if at < 0 {
		return ""
	}
	name, _, _ := strings.Cut(path[at+len(folder):], "/")
	return path[:at] + folder + name
}

func (m *module) Close()                    { _ = m.main.conn.Close() }
func (m *module) Program() *unit.Program    { return m.Described }
func (m *module) Privacy() *privacy.Privacy { return m.privacy }

func (m *module) Session(context.Context) (unit.Session, error) { return m.session(m.main), nil }

func (m *module) session(p *process) *remote.Session {
	return &remote.Session{Probe: &session{module: m, process: p, id: m.sessions.Add(1)}, Privacy: m.privacy}
}

// Elsewhere observes cases in processes with other time zones and clocks.
func (m *module) Elsewhere(ctx context.Context, cases []*unit.Case, processes int) ([][]unit.Outcome, error) {
	return remote.Elsewhere(ctx, cases, processes, 2, func(ctx context.Context, variant int) (*remote.Session, error) {
		conn, _, err := m.start(ctx, variant)
		return m.session(&process{conn: conn, variant: variant}), err
	})
}

// NameMutants says what each mutant changes.
func (m *module) NameMutants(_ context.Context, ids []int) ([]string, error) {
	byID := map[int]string{}
	for _, mutant := range m.Described.Mutants {
		byID[mutant.ID] = mutant.Change
	}
	changes := make([]string, len(ids))
	for i, id := range ids {
		changes[i] = byID[id]
	}
	return changes, nil
}

// Guards states what must hold for some branch marks to be passed.
func (m *module) Guards(ctx context.Context, marks []int) (guards []unit.Guard, err error) {
	s := m.session(m.main)
	_, err = s.Exchange(ctx, map[string]any{"op": "guards", "marks": marks}, &guards)
	return guards, err
}

// interferes reports whether the state that some cases leave in the module changes the outcome of any of them.
func (m *module) interferes(ctx context.Context, cases []*unit.Case) (bool, error) {
	s := m.session(m.main)
	var answers []bool
	died, err := s.Exchange(ctx, map[string]any{"op": "interferes", "cases": cases}, &answers)
	return died != nil || err == nil && answers[0], errors.Join(err, s.Close())
}

// session is a copy of the module in a probe. When a run kills the probe, another is started.
type session struct {
	module  *module
	process *process
	id      int64
}

func (s *session) Exchange(ctx context.Context, request map[string]any, results any) (*remote.Death, error) {
	p := s.process
	p.turn.Lock()
	defer p.turn.Unlock()
	request["session"] = s.id
	err := p.conn.Call(ctx, runPatience, request, &struct{ Results any }{results})
	if !errors.Is(err, probe.ErrDied) || ctx.Err() != nil {
		return nil, err
	}
	_, at, within := p.conn.Progress()
	_ = p.conn.Close()
	conn, _, err := s.module.start(s.module.life, p.variant)
	if err == nil {
		p.conn = conn
	}
	return &remote.Death{At: at, Within: within}, err
}

// Interpret has nothing to do, as the probe speaks in the model's terms.
func (s *session) Interpret(*unit.Outcome) {}

func (s *session) Close() error {
	if s.process != s.module.main {
		return s.process.conn.Close()
	}
	_, err := s.Exchange(s.module.life, map[string]any{"op": "end"}, nil)
	return err
}
