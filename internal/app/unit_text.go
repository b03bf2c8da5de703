package app

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/unit"
)

// told readies text that came from the user's running code for a report: no secret, and no path
// of this machine where one from the root will do.
func (m *unitModule) told(text string) string {
	if filepath.Dir(m.Root) != m.Root {
		text = strings.ReplaceAll(text, " "+m.Root+string(filepath.Separator), " ")
	}
	return m.job.Privacy().Redact(text)
}

// redacted takes secrets out of an error.
func (m *unitModule) redacted(err error) error {
	if err == nil || m.job == nil {
		return err
	}
	m.job.Privacy().LearnAfterFailure(m.source.Path)
	if m.job.Privacy().Redact(err.Error()) == err.Error() {
		return err
	}
	clean := &diag.Error{Cause: err, Advice: diag.HintOf(err)}
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		clean.Pos, clean.Cause = placed.Pos, placed.Cause
	}
	clean.Cause = errors.New(m.job.Privacy().Redact(clean.Cause.Error()))
	return clean
}

// circumstances spells the stand-ins of a case, without which its call would not explain a finding.
func (m *unitModule) circumstances(c *unit.Case) string {
	var parts []string
	for _, pin := range c.World {
		switch {
		case pin.Value == nil:
		case pin.Kind == unit.PinEnv && pin.Value.Kind == unit.None:
			parts = append(parts, pin.Name+" is not set")
		case pin.Kind == unit.PinEnv:
			parts = append(parts, pin.Name+" is "+m.language.Spell(pin.Value))
		case pin.Kind == unit.PinFile:
			parts = append(parts, "the file "+pin.Name+" holds "+m.language.Spell(pin.Value))
		case pin.Kind == unit.PinStdin:
			parts = append(parts, "the input is "+m.language.Spell(pin.Value))
		case pin.Kind == unit.PinHTTP && len(pin.Value.Items) == 2:
			parts = append(parts, "the server answers "+pin.Value.Items[0].Text+" with "+m.language.Spell(pin.Value.Items[1]))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (when " + strings.Join(parts, " and ") + ")"
}
