package python

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/python/probe"
	"github.com/testwright/testwright/internal/unit/remote"
)

// session is a fork of a probe. When a run kills the fork, the next request starts another.
type session struct {
	module  *Module
	process *process
	variant int
	release func(*process) // nil for a process that serves only this session
	used    bool
}

// Exchange sends one request. If the probe itself has gone, as it does where it cannot fork, it is
// started again and the death is put down to the first item.
func (s *session) Exchange(ctx context.Context, request map[string]any, results any) (*remote.Death, error) {
	reply := struct {
		Results any
		Died    *remote.Death
	}{Results: results}
	s.used = true
	err := s.process.Call(ctx, request, &reply)
	if errors.Is(err, probe.ErrDied) && ctx.Err() == nil {
		return &remote.Death{Lost: !s.process.forks}, s.restart()
	}
	return reply.Died, err
}

func (s *session) Interpret(o *unit.Outcome) {
	if o.Class == "NoneType" {
		o.Class = unit.ClassNothing
	}
	o.MixesZones = o.Status == unit.Misused && strings.Contains(o.Detail, "offset-naive")
	if o.Error != nil && slices.ContainsFunc(o.Error.Fields, func(f unit.Field) bool { return f.Name == "args" }) {
		o.Message = nil // it is only their repr
	}
}

func (s *session) restart() error {
	_ = s.process.Close()
	p, _, err := s.module.start(s.module.life, s.variant, false)
	if err == nil {
		s.process = p
	}
	return err
}

func (s *session) Close() (err error) {
	if s.release == nil {
		return s.process.Close()
	}
	if s.used {
		if err = s.process.Call(s.module.life, map[string]any{"op": "end"}, nil); err == nil && !s.process.forks {
			err = s.restart()
		}
	}
	s.release(s.process)
	return err
}
