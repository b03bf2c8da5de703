package jstest

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

//go:embed helpers.ts
var sharedHelpers string

// Library is the helpers that a generated file can carry at its end. Its sources are TypeScript in which
// each helper is an exported function or type, so that the order does not matter.
type Library struct {
	helpers []*helper
	byName  map[string]*helper
	// imports are the names that the sources take from packages.
	imports map[string]imported
}

type helper struct {
	name                   string
	typeScript, javaScript string // the latter is empty for a type
	needs                  []string
}

type imported struct {
	module string
	isType bool
}

var (
	declaration = lazyre.New(`(?m)^(?:/\*\*.*(?:\n \*.*)*\n)?export (?:async )?(function|type) (\w+)`)
	importLine  = lazyre.New(`(?m)^import (type )?\{([^}]*)\} from '([^.'][^']*)';`)
	// optional is a line that is printed only if the file has another use for the helper that it names.
	optional = lazyre.New(`(?m)^(.*) // only with (\w+)\n`)
	// reference leaves out members, and words in comments and in single quotes.
	reference = lazyre.New(`/\*\*(?s:.*?)\*/|// .*|'[^'\n]*'|\.\.\.|\.\w+|(\w+)`)
)

// NewLibrary reads a framework's own helpers, and adds those that all frameworks share.
func NewLibrary(source string) *Library {
	l := &Library{byName: map[string]*helper{}, imports: map[string]imported{}}
	for _, text := range []string{source, sharedHelpers} {
		l.read(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	for _, h := range l.helpers {
		for _, m := range reference.FindAllStringSubmatch(optional.ReplaceAllString(h.typeScript, ""), -1) {
			if _, isImport := l.imports[m[1]]; (isImport || l.byName[m[1]] != nil) && !slices.Contains(h.needs, m[1]) {
				h.needs = append(h.needs, m[1])
			}
		}
	}
	return l
}

func (l *Library) read(source string) {
	for _, m := range importLine.FindAllStringSubmatch(source, -1) {
		for name := range strings.SplitSeq(m[2], ",") {
			if name, isType := strings.CutPrefix(strings.TrimSpace(name), "type "); name != "" {
				l.imports[name] = imported{m[3], isType || m[1] != ""}
			}
		}
	}
	starts := declaration.FindAllStringSubmatchIndex(source, -1)
	for i, at := range starts {
		end := len(source)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		text := strings.TrimSpace(source[at[0]:end])
		h := &helper{name: source[at[4]:at[5]], typeScript: strings.Replace("\n"+text, "\nexport ", "\n", 1)[1:]}
		if source[at[2]:at[3]] == "function" {
			h.javaScript = eraseTypes(h.typeScript)
		}
		l.helpers, l.byName[h.name] = append(l.helpers, h), h
	}
}

// All returns every helper, as TypeScript or as JavaScript.
func (l *Library) All(typeScript bool) string {
	used := map[string]bool{}
	for _, h := range l.helpers {
		used[h.name] = true
	}
	return l.text(used, typeScript)
}

func (l *Library) text(used map[string]bool, typeScript bool) string {
	var functions, types strings.Builder
	for _, h := range l.helpers {
		switch {
		case !used[h.name]:
		case h.javaScript == "" && typeScript:
			types.WriteString("\n" + h.typeScript + "\n")
		case typeScript:
			functions.WriteString("\n" + h.typeScript + "\n")
		case h.javaScript != "":
			functions.WriteString("\n" + h.javaScript + "\n")
		}
	}
	var kept strings.Builder
	for line := range strings.Lines(functions.String() + types.String()) {
		if code, helper, isOptional := strings.Cut(line, " // only with "); !isOptional {
			kept.WriteString(line)
		} else if used[strings.TrimSpace(helper)] {
			kept.WriteString(code + "\n")
		}
	}
	return kept.String()
}

// names are those that a test's own variables must not take.
func (l *Library) names() jscode.Names {
	names := make(jscode.Names, 2*len(l.helpers))
	for name := range l.byName {
		names[name] = true
	}
	for name := range l.imports {
		names[name] = true
	}
	return names
}

// The helpers write types in these few forms alone. A test has esbuild confirm that nothing else is erased.
const (
	oneType = `(?:string|number|boolean|unknown|any|void|never|undefined|null|[A-Z]\w*)(?:<[\w<>, ]*>)?(?:\[\])*`
	anyType = oneType + `(?: \| ` + oneType + `)*`
)

var (
	annotation = lazyre.New(`(?m)([\w)}\]])\??: ` + anyType + `([,);]| =| \{|$)`)
	cast       = lazyre.New(` as ` + anyType + `([,);]| \|\|)`)
	generic    = lazyre.New(`(\w)<[A-Z][\w, ]*>\(`)
	bareName   = lazyre.New(`([ ({!])\((\w+)\)\.`)
)

// eraseTypes keeps the comments and the layout, which a compiler would not.
func eraseTypes(text string) string {
	for annotation.MatchString(text) {
		text = annotation.ReplaceAllString(text, "$1$2")
	}
	text = generic.ReplaceAllString(cast.ReplaceAllString(text, "$1"), "$1(")
	return bareName.ReplaceAllString(text, "$1$2.")
}
