package solve

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// A process is a running Z3.
type process struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *os.File
	lines  *bufio.Reader
	exited chan struct{}
	old    bool  // before 4.12
	used   bool  // it has history
	spent  int64 // its resource count so far
}

const endMark = "end-of-reply"

// Cutting planes are as good as turned off: their numbers explode on checksums, and the resource
// limit does not count that time.
const preamble = "(set-option :print-success false)(set-option :model true)(set-option :pp.decimal_precision 30)" +
	"(set-option :smt.arith.branch_cut_ratio 1000000)\n"

var errTimeout = errors.New("no answer from Z3 in time")

func launch(path string) (*process, error) {
	cmd := exec.Command(path, "-in", "-smt2", "-memory:1024")
	cmd.SysProcAttr = dieWithParent()
	out, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = w.Close() }()
	cmd.Stdout = w
	p := &process{cmd: cmd, out: out, lines: bufio.NewReader(out), exited: make(chan struct{})}
	if p.in, err = cmd.StdinPipe(); err == nil {
		started := make(chan error)
		go func() {
			// Linux signals the child when the thread that started it ends, so keep that thread.
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			defer close(p.exited)
			err := cmd.Start()
			if started <- err; err == nil {
				_ = cmd.Wait() // exchange reports an early exit
			}
		}()
		err = <-started
	}
	if err != nil {
		_ = out.Close()
		return nil, err
	}
	return p, nil
}

// greet sets the options and learns the version.
func (p *process) greet(ctx context.Context) error {
	reply, err := p.exchange(ctx, 2*defaultPatience, preamble+"(get-info :version)")
	for _, e := range reply {
		var major, minor int
		if e.head() != ":version" || len(e.list) != 2 {
			continue
		}
		if _, err := fmt.Sscanf(e.list[1].atom, `"%d.%d`, &major, &minor); err == nil {
			p.old = major == 4 && minor < 12
			return nil
		}
	}
	return cmp.Or(err, errors.New("it did not tell its version"))
}

// commands returns the ways to decide a script, to be tried in turn.
func (p *process) commands(s *script) []string {
	const simplified = "(check-sat-using (then simplify propagate-values solve-eqs %s))"
	switch {
	case !s.nonlinear:
		return []string{"(check-sat)"}
	case p.old && !s.reals:
		// Its complete procedure runs on regardless of the resource limit.
		return []string{
			fmt.Sprintf(simplified, "(using-params smt :arith.nl.nra false)"),
			fmt.Sprintf(simplified, "(using-params smt :arith.solver 2)"),
		}
	}
	return []string{"(check-sat)", fmt.Sprintf(simplified, "smt")}
}

// kill also closes the pipes, which frees a reader even if Z3 was started by a wrapper script.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.in.Close()
	_ = p.out.Close()
	<-p.exited
}

// exchange sends commands and returns what they print. After an error the process is of no use.
func (p *process) exchange(ctx context.Context, patience time.Duration, commands string) ([]sexp, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stop := context.AfterFunc(limited, p.kill)
	text, err := p.converse(commands + "(echo \"" + endMark + "\")\n")
	switch killed := !stop(); {
	case killed && ctx.Err() != nil:
		return nil, ctx.Err()
	case killed:
		return nil, errTimeout
	case err != nil:
		return nil, fmt.Errorf("lost the connection to Z3: %w", err)
	}
	return parseReply(text)
}

func (p *process) converse(commands string) (string, error) {
	if _, err := io.WriteString(p.in, commands); err != nil {
		return "", err
	}
	var text strings.Builder
	for {
		line, err := p.lines.ReadString('\n')
		if err != nil {
			return "", err
		}
		if strings.Trim(line, "\"\r\n") == endMark {
			return text.String(), nil
		}
		text.WriteString(line)
	}
}

// A verdict is Z3's answer to one script.
type verdict struct {
	status Status
	model  map[string]num
	spent  int64
}

// forget returns Z3 to its first state. Nothing is printed, so there is nothing to wait for.
func (p *process) forget() error {
	if !p.used {
		return nil
	}
	p.used, p.spent = false, 0
	_, err := io.WriteString(p.in, "(reset)"+preamble)
	return err
}

// check decides a script with the given command, within a resource limit. A scope is used
// because a reset for each script costs many times what a typical one does.
func (p *process) check(ctx context.Context, patience time.Duration, s *script, command string, limit int) (verdict, error) {
	v := verdict{status: Unknown}
	p.used = true
	reply, err := p.exchange(ctx, patience,
		fmt.Sprintf("(set-option :rlimit %d)(push)%s%s(get-info :rlimit)", limit, s, command))
	if err != nil {
		return v, err
	}
	failed := false
	for _, e := range reply {
		switch {
		case e.atom == "sat":
			v.status = Sat
		case e.atom == "unsat":
			v.status = Unsat
		case e.head() == "error":
			failed = true // such as the limit running out inside an assert, which is then missing
		case e.head() == ":rlimit" && len(e.list) == 2:
			total, _ := e.list[1].value()
			v.spent, p.spent = max(0, total.i-p.spent), total.i
		}
	}
	if v.status == Sat && !failed && len(s.wanted) > 0 {
		v.model = map[string]num{}
		get := "(get-value (" + strings.Join(s.wanted, " ") + "))"
		// Z3 itself turns a root-obj into a decimal when asked.
		for _, ask := range []string{get, "(set-option :pp.decimal true)" + get + "(set-option :pp.decimal false)"} {
			if reply, err = p.exchange(ctx, patience, ask); err != nil {
				return v, err
			}
			readModel(v.model, reply)
			if failed = len(v.model) < len(s.wanted); !failed {
				break
			}
		}
	}
	if failed || v.status == Unknown {
		v.status = Unknown
		return v, p.forget() // an interrupted solver may stay cancelled
	}
	_, err = io.WriteString(p.in, "(pop)")
	return v, err
}
