package app

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/python/printer"
)

// told readies text that came from the user's running code for a report: no secret, and no path
// of this machine where one from the root will do.
func (m *unitModule) told(text string) string {
	if filepath.Dir(m.Root) != m.Root {
		text = strings.ReplaceAll(text, " "+m.Root+string(filepath.Separator), " ")
	}
	return m.privacy.Redact(text)
}

// redacted takes secrets out of an error.
func (m *unitModule) redacted(err error) error {
	if err == nil || m.privacy == nil {
		return err
	}
	m.privacy.LearnAfterFailure(m.source.Path)
	if m.privacy.Redact(err.Error()) == err.Error() {
		return err
	}
	clean := &diag.Error{Cause: err, Advice: diag.HintOf(err)}
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		clean.Pos, clean.Cause = placed.Pos, placed.Cause
	}
	clean.Cause = errors.New(m.privacy.Redact(clean.Cause.Error()))
	return clean
}

// circumstances spells the stand-ins of a case, without which its call would not explain a finding.
func circumstances(c *unit.Case) string {
	var parts []string
	for _, pin := range c.World {
		switch {
		case pin.Value == nil:
		case pin.Kind == unit.PinEnv && pin.Value.Kind == unit.None:
			parts = append(parts, pin.Name+" is not set")
		case pin.Kind == unit.PinEnv:
			parts = append(parts, pin.Name+" is "+printer.Source(pin.Value))
		case pin.Kind == unit.PinFile:
			parts = append(parts, "the file "+pin.Name+" holds "+printer.Source(pin.Value))
		case pin.Kind == unit.PinStdin:
			parts = append(parts, "the input is "+printer.Source(pin.Value))
		case pin.Kind == unit.PinHTTP && len(pin.Value.Items) == 2:
			parts = append(parts, "the server answers "+pin.Value.Items[0].Text+" with "+printer.Source(pin.Value.Items[1]))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (when " + strings.Join(parts, " and ") + ")"
}
