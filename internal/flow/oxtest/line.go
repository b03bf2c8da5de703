package oxtest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
)

// A span is a range of bytes.
type span struct{ start, end int }

// A line is one command while it is read. Each part of the reader takes the arguments that it knows, and any
// that are left over are an error: no word is dropped.
type line struct {
	command   string
	arguments []argument
	asked     []string // the names that the command takes
	taken     int      // where the latest argument taken ends
	selector  span     // the first selector, without its fallbacks
	variables []string // those that earlier lines stored
	fault     *fault
}

func (l *line) fail(at int, format string, args ...any) *fault {
	if l.fault != nil {
		return new(fault)
	}
	l.fault = &fault{at: at, message: fmt.Sprintf(format, args...)}
	return l.fault
}

func (l *line) take(index int) argument {
	a := l.arguments[index]
	l.arguments, l.taken = slices.Delete(l.arguments, index, index+1), a.end
	return a
}

// optional takes the first argument that has one of the names.
func (l *line) optional(names ...string) (argument, bool) {
	l.asked = append(l.asked, names...)
	if at := slices.IndexFunc(l.arguments, func(a argument) bool { return !a.bare && slices.Contains(names, a.key) }); at >= 0 {
		return l.take(at), true
	}
	return argument{}, false
}

func (l *line) required(names ...string) argument {
	a, found := l.optional(names...)
	if !found && len(l.arguments) == 0 {
		l.fail(0, "%s needs %s=", l.command, names[0])
	} else if !found {
		l.fail(l.arguments[0].start, "%s needs %s=, and has %s=", l.command, names[0], l.arguments[0].key)
	}
	return a
}

func (l *line) each(use func(argument), names ...string) {
	for a, found := l.optional(names...); found; a, found = l.optional(names...) {
		use(a)
	}
}

func (l *line) finish() {
	if len(l.arguments) == 0 {
		return
	}
	switch a := l.arguments[0]; {
	case a.bare:
		l.fail(a.start, "%s must come straight after a selector", a.key)
	case isStrategy(a.key):
		l.fail(a.start, "%s has no use for the selector %s=", l.command, a.key).hint = "join two selectors with `fallback` or `within`"
	case slices.Contains(l.asked, a.key):
		l.fail(a.start, "%s= is given twice", a.key)
	default:
		l.fail(a.start, "%s takes no %s=", l.command, a.key).hint = fmt.Sprintf(
			"the nearest that it takes is %s=; if this is part of the value before it, put that in quotes", diag.Nearest(a.key, l.asked))
	}
}

var reference = lazyre.New(`\$\$\{|\$\{([^}]*)\}`)
var variableName = lazyre.New(`^[A-Za-z_]\w*$`)

// text reads ${NAME} as a stored value, or else as an environment variable. $${ is a plain ${.
func (l *line) text(a argument) flow.Text {
	return flow.Text(reference.ReplaceAllStringFunc(a.value, func(found string) string {
		if found == "$${" {
			return "${"
		}
		name := found[2 : len(found)-1]
		switch {
		case !variableName.MatchString(name):
			l.fail(a.start, "%s is not a variable", found).hint = "a name has letters, digits and _; write $${ for the text ${"
		case slices.Contains(l.variables, name):
			return string(flow.Ref(flow.Var, name))
		}
		return string(flow.Ref(flow.Env, name))
	}))
}

// spellText is the reverse of text. It returns key=value.
func spellText(key string, text flow.Text) string {
	var value strings.Builder
	for _, part := range text.Parts() {
		if part.Kind == 0 {
			value.WriteString(strings.ReplaceAll(part.Text, "${", "$${"))
		} else {
			value.WriteString("${" + part.Text + "}")
		}
	}
	return spell(key, value.String())
}

func (l *line) number(a argument, least int) int {
	n, err := strconv.Atoi(a.value)
	if err != nil || n < least {
		l.fail(a.start, "%s must be a whole number from %d, not %q", a.key, least, a.value)
	}
	return n
}

func (l *line) boolean(a argument) bool {
	yes, err := strconv.ParseBool(a.value)
	if err != nil {
		l.fail(a.start, "%s must be true or false, not %q", a.key, a.value)
	}
	return yes
}

func (l *line) oneOf(a argument, values ...string) string {
	if !slices.Contains(values, a.value) {
		l.fail(a.start, "%s must be one of %s, not %q", a.key, strings.Join(values, ", "), a.value)
	}
	return a.value
}

// duration reads milliseconds, or a number with its unit. It is 0 if none is given.
func (l *line) duration(names ...string) time.Duration {
	a, found := l.optional(names...)
	if !found {
		return 0
	}
	if d, err := time.ParseDuration(a.value); err == nil && d >= 0 {
		return d
	}
	return time.Duration(l.number(a, 0)) * time.Millisecond
}
