package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/dotenv"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/shard"
	"github.com/testwright/testwright/internal/shell"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
	"github.com/testwright/testwright/internal/toolchain"
)

const (
	defaultHealingAttempts = 3
	defaultStepTimeout     = 10 * time.Second
)

// PlayReporters are the values of --reporter.
var PlayReporters = []string{"console", "json", "html", "junit"}

// playRun is one call of Play.
type playRun struct {
	Env
	PlayRequest
	part      shard.Shard
	variables map[string]string // from the env file
	// artifacts is the folder for reports and the evidence of failures.
	artifacts string
	tools     *toolchain.Tools
	node      func() (*toolchain.Node, error)
	browser   *play.Browser
	journal   *store.Writer
	model     *playModel // nil without one

	mu       sync.Mutex
	warnings []string
	finished int
}

// A playJob is one test.
type playJob struct {
	path   string // absolute
	source heal.Source
	memory *heal.Memory
	// secrets are those that an imported file has in plain.
	secrets map[string]string
	// suite and write are set for a test that has yet to be written from a suite. write sets source, or fails.
	suite  string
	write  func(context.Context) (*heal.Failure, error)
	result *heal.Result
	test   PlayTest
}

// Play runs flows in a browser, and heals them if asked. An error means that they could not be run.
func Play(ctx context.Context, env Env, request PlayRequest) (*PlayResult, error) {
	r := &playRun{Env: env, PlayRequest: request}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	jobs, err := r.read(ctx)
	if err != nil {
		return nil, r.shown(err)
	}
	home, done, err := r.storeHome()
	if err != nil {
		return nil, err
	}
	defer done()
	return withStore(home, func(s *store.Store) (*PlayResult, error) {
		if err := r.playAll(ctx, s, jobs); err != nil {
			return nil, r.shown(err)
		}
		return r.result(s, jobs)
	})
}

func (r *playRun) prepare(ctx context.Context) (err error) {
	r.MaxHealingAttempts, r.Timeout = cmp.Or(r.MaxHealingAttempts, defaultHealingAttempts), cmp.Or(r.Timeout, defaultStepTimeout)
	if r.Jobs = cmp.Or(r.Jobs, runtime.GOMAXPROCS(0)); r.Reset != "" {
		r.Jobs = 1
	}
	r.Reporters = slices.Clone(r.Reporters)
	for i, name := range r.Reporters {
		if r.Reporters[i] = strings.Replace(strings.TrimSpace(name), "xml", "junit", 1); !slices.Contains(PlayReporters, r.Reporters[i]) {
			return diag.New("unknown reporter %q", name).Hint("use some of %s", strings.Join(PlayReporters, ", "))
		}
	}
	if r.part, err = shard.Parse(r.Shard); err != nil {
		return err
	}
	if r.BaseURL, err = baseURL(r.BaseURL); err != nil {
		return err
	}
	if err := cmp.Or(r.findOut(), r.readVariables()); err != nil {
		return err
	}
	if r.tools, err = toolchain.New(r.Offline, r.Notice); err != nil {
		return err
	}
	r.node = sync.OnceValues(func() (*toolchain.Node, error) { return r.tools.Node(ctx, r.Node, r.Root) })
	r.model, err = r.openModel()
	return err
}

func (r *playRun) findOut() (err error) {
	switch {
	case r.Out != "":
		if r.Out, err = r.resolve(r.Out); err != nil {
			return err
		}
		if info, err := os.Stat(r.Out); err == nil && !info.IsDir() {
			return diag.At(diag.Pos{File: r.relative(r.Out)}, "this is a file, and --out takes a folder")
		}
		r.artifacts = r.Out
	case r.Frozen:
		r.artifacts = filepath.Join(os.TempDir(), "testwright-play-"+timeline.NewID()[:12])
	default:
		r.artifacts = filepath.Join(r.Root, ".testwright", "play")
	}
	return nil
}

// shortestSecret is in bytes. Hiding a shorter value wherever it stands would wreck ordinary words.
const shortestSecret = 8

func (r *playRun) readVariables() error {
	r.variables = map[string]string{}
	if r.EnvFile == "" {
		return nil
	}
	path, err := r.resolve(r.EnvFile)
	if err != nil {
		return err
	}
	pairs, err := dotenv.Read(path)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if r.variables[name] = value; len(value) >= shortestSecret && !strings.HasSuffix(name, "URL") {
			r.Store.Redact = append(slices.Clip(r.Store.Redact), regexp.QuoteMeta(value))
		}
	}
	return r.shown(err)
}

// lookupEnv lets a flag beat the environment, which beats the file.
func (r *playRun) lookupEnv(name string) (string, bool) {
	if name == "BASE_URL" && r.BaseURL != "" {
		return r.BaseURL, true
	}
	if value, found := os.LookupEnv(name); found {
		return value, true
	}
	value, found := r.variables[name]
	return value, found
}

// storeHome says where the timelines go: for a frozen run, nowhere that lasts.
func (r *playRun) storeHome() (home Env, done func(), err error) {
	if home = r.Env; !r.Frozen {
		return home, func() {}, nil
	}
	home.Root, err = os.MkdirTemp("", "testwright-frozen-")
	return home, func() { _ = os.RemoveAll(home.Root) }, err
}

func (r *playRun) playAll(ctx context.Context, s *store.Store, jobs []*playJob) (err error) {
	if len(jobs) > 0 {
		if r.browser, err = r.launch(ctx); err != nil {
			return err
		}
		defer func() { _ = r.browser.Close() }() // the verdicts are in
	}
	if r.journal, err = s.Begin(timeline.Run{Kind: timeline.Played, Command: append([]string{"testwright", "play"}, r.Files...), Shard: r.part.String()}); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	for _, job := range jobs {
		group.Go(func() error {
			defer r.progress(len(jobs), job)
			return r.playOne(ctx, job)
		})
	}
	err = group.Wait()
	exit := 0
	if err != nil || slices.ContainsFunc(jobs, func(job *playJob) bool { return job.test.Status == heal.Failed }) {
		exit = 1
	}
	return errors.Join(err, r.journal.Close(&exit))
}

func (r *playRun) launch(ctx context.Context) (*play.Browser, error) {
	browser, err := toolchain.Browser(r.Browser)
	if err != nil {
		return nil, err
	}
	node, err := r.node()
	if err != nil {
		return nil, err
	}
	return play.Launch(ctx, play.Options{Tools: r.tools, Node: node, Root: r.Root, Browser: browser, Headed: r.Headed})
}

func (r *playRun) runOptions() play.Run {
	return play.Run{LookupEnv: r.lookupEnv, Timeout: r.Timeout, Out: r.artifacts}
}

func (r *playRun) reset(ctx context.Context) error {
	if r.Reset == "" {
		return nil
	}
	return shell.Reset(ctx, r.Dir, r.Reset)
}

func (r *playRun) playOne(ctx context.Context, job *playJob) (err error) {
	began := time.Now()
	job.test = PlayTest{File: r.relative(job.path), Suite: job.suite, Status: heal.Failed, Heals: []heal.Heal{}}
	defer func() { job.test.DurationMS = timeline.Milliseconds(time.Since(began)) }()
	if job.write != nil {
		if job.test.Failure, err = job.write(ctx); err != nil || job.test.Failure != nil {
			return err
		}
	}
	options := heal.Options{
		Browser: r.browser, Run: r.runOptions(), Journal: r.journal, RunID: r.journal.ID(),
		Attempts: 1, Memory: job.memory, Learn: !r.Frozen, Reset: r.reset, Advisor: r.model.advisor(job),
	}
	options.Run.LookupEnv = r.lookupEnvFor(job)
	if r.SelfHealing {
		options.Attempts = r.MaxHealingAttempts
	}
	if job.result, err = heal.Test(ctx, job.source, options); err != nil {
		return err
	}
	r.warn(job.result.Warnings...)
	return r.conclude(job)
}

func (r *playRun) warn(warnings ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, warnings...)
}

func (r *playRun) progress(total int, job *playJob) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished++; r.Progress != nil && total > 1 {
		r.Progress(r.finished, total, job.test.File)
	}
}
