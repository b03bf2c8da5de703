package jstest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// StepTitle returns a step's own title, or makes one from its action.
func StepTitle(step flow.Step) string {
	if title := OneLine(step.Title); title != "" {
		return title
	}
	a := step.Action
	switch {
	case a.Kind == flow.None && len(step.Checks) == 0 && len(step.Captures) > 0:
		return OneLine("Keep " + step.Captures[0].Variable)
	case a.Kind == flow.None:
		return "Check the outcome"
	case a.Kind == flow.Navigate:
		return OneLine("Open " + string(a.URL.Path))
	case a.Request != nil:
		return OneLine(a.Request.Method + " " + string(a.Request.URL.Path))
	case a.Code != nil:
		return OneLine(a.Code.Name)
	case a.Missing != nil:
		return OneLine(a.Missing.Name)
	case a.Kind == flow.Press:
		return OneLine("Press " + string(a.Value))
	}
	verb := strings.ToUpper(string(a.Kind[:1])) + strings.ReplaceAll(string(a.Kind[1:]), "_", " ")
	return OneLine(verb + " " + DescribeTarget(a.Target))
}

// DescribeTarget names an element in a few words.
func DescribeTarget(target *flow.Target) string {
	if target == nil || len(target.Locators) == 0 {
		return ""
	}
	switch l := target.Locators[0]; l.By {
	case element.Role:
		if l.Name == "" {
			return OneLine(l.Value)
		}
		return OneLine(l.Value + ` "` + l.Name + `"`)
	case element.CSS, element.XPath, element.TestID:
		return OneLine(l.Value)
	default:
		return OneLine(`"` + l.Value + `"`)
	}
}

// describeValue spells a value for a comment.
func describeValue(value flow.Value) string {
	var parts []string
	switch v := value.(type) {
	case flow.Text:
		return jscode.String(v.String())
	case []flow.Value:
		for _, item := range v {
			parts = append(parts, describeValue(item))
		}
		return jscode.Array(parts...)
	case flow.Object:
		for _, field := range v {
			parts = append(parts, jscode.Key(field.Name)+": "+describeValue(field.Value))
		}
		return jscode.Object(parts...)
	}
	return fmt.Sprint(cmp.Or[any](value, "null"))
}
