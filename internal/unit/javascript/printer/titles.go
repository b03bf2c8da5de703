package printer

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
)

// The longest texts, in bytes, that a title quotes.
const longestResult, longestInputs, longestCondition = 26, 44, 70

const mostAlike = 2

// denial is how the engine says that an ordering failed on a NaN.
var denial = lazyre.New(`(^| )not \(`)

// GroupTitle is the title of a target's tests.
func GroupTitle(target *unit.Callable) string {
	if target.Form == unit.Constructor {
		return "new " + target.Name
	}
	return strings.Replace(target.Name, "."+memberIterate, " iterator", 1)
}

// titles says what each test shows: its outcome, and the conditions or else the inputs that lead to it.
func (f *file) titles(group *unit.Group) map[*unit.Test]string {
	titles := map[*unit.Test]string{}
	for _, test := range group.Tests {
		titles[test] = f.outcome(test)
		conditions := slices.DeleteFunc(slices.Clone(test.Because), func(c string) bool { return len(c) > longestCondition })
		// What many tests of a thin wrapper have in common says less than their inputs do.
		alike := slices.DeleteFunc(slices.Clone(group.Tests), func(other *unit.Test) bool { return !slices.Equal(other.Because, test.Because) })
		if len(conditions) > 0 && !test.Reproduces && (len(alike) <= mostAlike || test.Raises != nil) {
			titles[test] += " when " + strings.Join(conditions, " and ")
		}
	}
	isShared := func(test *unit.Test) bool {
		return slices.ContainsFunc(group.Tests, func(other *unit.Test) bool { return other != test && titles[other] == titles[test] })
	}
	refine := func(isVague func(*unit.Test) bool, more func(test *unit.Test, rivals []*unit.Test) string) {
		refined := map[*unit.Test]string{}
		for _, test := range group.Tests {
			rivals := slices.DeleteFunc(slices.Clone(group.Tests), func(other *unit.Test) bool { return other == test || titles[other] != titles[test] })
			if isVague(test) {
				refined[test] = more(test, rivals)
			}
		}
		for test, words := range refined {
			titles[test] = strings.TrimSpace(titles[test] + " " + words)
		}
	}
	refine(func(test *unit.Test) bool {
		return isShared(test) || !strings.Contains(titles[test], " when ") && !test.Reproduces
	}, f.inputs)
	refine(isShared, func(test *unit.Test, _ []*unit.Test) string { return strings.ReplaceAll(test.Aside, "_", " ") })
	refine(isShared, func(test *unit.Test, _ []*unit.Test) string {
		return "(" + strings.ReplaceAll(test.Label, "_", " ") + ")"
	})
	for test, title := range titles {
		// In a table's title a percent sign would start a placeholder.
		if title = denial.ReplaceAllString(title, "$1!("); f.DataDriven {
			title = strings.NewReplacer(" % ", " mod ", "%", "％", "$", "＄").Replace(title)
		}
		titles[test] = title
	}
	return titles
}

// brief spells a value for a title.
func (f *file) brief(v *unit.Value) string {
	b := newFile(Options{DoubleQuotes: f.DoubleQuotes}).inline()
	if text := b.bare(v); len(b.lines) == 0 {
		return text
	}
	return article(lastName(v.Call.Fn.Name))
}

func article(noun string) string {
	if first, _ := utf8.DecodeRuneInString(noun); strings.ContainsRune("AEIOaeio", first) {
		return "an " + noun
	}
	return "a " + noun
}

func (f *file) outcome(test *unit.Test) string {
	call := test.Case.Call
	if test.Raises != nil {
		what := test.Raises.Class.Name
		switch {
		case test.Reproduces:
			return "reproduces the logged " + what
		case test.Raises.Class.Module == "":
			what = "a value that is no Error"
		}
		return map[bool]string{true: "rejects with ", false: "throws "}[call.Async] + what
	}
	// A callback that was left alone is not what a test is about, if anything else is asserted.
	first := test.Checks[max(slices.IndexFunc(test.Checks, func(c unit.Check) bool { return !isIdle(c) }), 0)]
	switch {
	case call.Form == unit.Constructor:
		return "makes " + article(lastName(call.Fn.Name))
	case first.Of == unit.OfResult && test.Consume.How != "":
		return "yields " + f.result(first)
	case first.Of == unit.OfResult:
		return map[bool]string{true: "resolves to ", false: "returns "}[call.Async] + f.result(first)
	case first.Of == unit.OfAfter && lastName(test.Case.After[first.Index].Fn.Name) == memberCall:
		return "makes a function that gives " + f.result(first)
	case first.Of == unit.OfAfter:
		return "makes " + lastName(test.Case.After[first.Index].Fn.Name) + " give " + f.result(first)
	}
	return f.effect(call, first)
}

func isIdle(check unit.Check) bool {
	return check.Of == unit.OfCallback && check.Op == unit.Equals && len(check.Path) == 0 && len(check.Value.Items) == 0
}

func (f *file) effect(call *unit.Call, check unit.Check) string {
	name := check.Name
	switch {
	case check.Of == unit.OfStdout || check.Of == unit.OfStderr:
		return "prints with " + name
	case check.Of == unit.OfCallback:
		return map[bool]string{true: "does not call ", false: "calls "}[isIdle(check)] + name
	case check.Of == unit.OfRequests:
		return "makes a request"
	case check.Of == unit.OfArgument:
		name = call.Args[check.Index].Name
	case check.Of == unit.OfReceiver && len(check.Path) > 0 && check.Path[0].By == unit.ByAttribute:
		name = check.Path[0].Name
	case check.Of == unit.OfReceiver:
		name = "its content"
	}
	if check.Op == unit.Equals && len(check.Path) <= 1 {
		return "leaves " + name + " as " + f.result(check)
	}
	return "updates " + name
}

func (f *file) result(check unit.Check) string {
	v := check.Value
	switch {
	case check.Op == unit.IsInput:
		return map[bool]string{true: "itself", false: "its argument"}[v.Text == "-1"]
	case check.Op == unit.Callables:
		return "a function"
	case check.Op == unit.InstanceOf && v.Ref.Module != "":
		return article(lastName(v.Ref.Name))
	case check.Op == unit.InstanceOf:
		return article(typeNames[v.Ref.Name] + classNames[v.Ref.Name])
	case check.Op == unit.ClassNamed:
		return article(strings.Replace(v.Text, "Object", "object", 1))
	case check.Op == unit.StartsWith || check.Op == unit.EndsWith:
		return "a string"
	case check.Op == unit.HasKeys:
		return "an object"
	case check.Op != unit.Equals || len(check.Path) > 0 && check.Path[len(check.Path)-1].Name == "len":
		return "a collection"
	case len(f.brief(v)) <= longestResult && strings.Count(f.brief(v), `\`) < 2:
		return f.brief(v)
	case v.Kind == unit.List:
		return strconv.Itoa(len(v.Items)) + map[bool]string{true: " item", false: " items"}[len(v.Items) == 1]
	case v.Kind == unit.Object:
		return article(strings.TrimSuffix(v.Call.Fn.Name, ".from"))
	}
	return article(typeNames[string(v.Kind)] + classNames[string(v.Kind)])
}

// inputs says what a test gives its target: all of it if that is short, and else what its rivals do not.
func (f *file) inputs(test *unit.Test, rivals []*unit.Test) string {
	call := test.Case.Call
	var all, own []string
	for i, arg := range call.Args {
		text := f.brief(arg.Value)
		all = append(all, text)
		differs := slices.ContainsFunc(rivals, func(rival *unit.Test) bool {
			return i >= len(rival.Case.Call.Args) || f.brief(rival.Case.Call.Args[i].Value) != text
		})
		if (differs || len(rivals) == 0) && len(text) <= longestInputs && len(own) == 0 {
			own = append(own, arg.Name+" "+text)
		}
	}
	words := ""
	if text := strings.Join(all, ", "); text != "" && len(text) <= longestInputs {
		words = "for " + text
	} else if len(own) > 0 {
		words = "for " + own[0]
	} else if text != "" && len(rivals) == 0 {
		words = "for the given " + call.Args[0].Name
	}
	history := test.Case.Before
	if call.On != nil {
		history = append(slices.Clip(history), call.On.Then...)
	}
	var names []string
	for _, earlier := range history[max(len(history)-2, 0):] {
		names = append(names, lastName(earlier.Fn.Name))
	}
	if len(names) > 0 {
		words += " after " + strings.Join(slices.Compact(names), " and ")
	} else if call.On != nil && call.On.Kind == unit.Object && words == "" && len(f.brief(call.On)) <= longestInputs {
		words = "for " + f.brief(call.On)
	}
	return strings.TrimSpace(words)
}
