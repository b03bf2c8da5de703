package derive

import (
	"errors"
	"reflect"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/testwright/testwright/internal/diag"
)

// ParseAssertions reads JSON or YAML over the defaults. name is the file or flag that errors point to.
// A section may be just true or false, and the whole may stand under the key "assertions".
func ParseAssertions(data []byte, name string) (Assertions, error) {
	r := assertionsReader{name}
	// Windows PowerShell writes UTF-16 with a byte order mark.
	text, _, err := transform.String(unicode.BOMOverride(encoding.UTF8Validator), string(data))
	if err != nil || strings.ContainsRune(text, 0) {
		return Assertions{}, diag.At(diag.Pos{File: name}, "is not UTF-8 text").Hint("save the file as UTF-8")
	}
	body, err := r.document(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if err != nil {
		return Assertions{}, err
	}
	if top, ok := body.(*ast.MappingNode); ok && len(top.Values) == 1 && top.Values[0].Key.GetToken().Value == "assertions" {
		body = top.Values[0].Value
	}
	assertions := DefaultAssertions()
	if err := r.read(body, reflect.ValueOf(&assertions).Elem(), "assertions"); err != nil {
		return Assertions{}, err
	}
	return assertions, nil
}

type assertionsReader struct{ name string }

func (r assertionsReader) document(text string) (ast.Node, error) {
	tree, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		at, message := diag.Pos{File: r.name}, err.Error()
		if problem, ok := errors.AsType[yaml.Error](err); ok && problem.GetToken() != nil {
			at.Line, at.Column, message = problem.GetToken().Position.Line, problem.GetToken().Position.Column, problem.GetMessage()
		}
		return nil, diag.At(at, "invalid JSON or YAML: %s", message).Hint(`write an object such as {"dom": {"element_count": true}}`)
	}
	var body ast.Node
	for _, document := range tree.Docs {
		switch document.Body.(type) {
		case nil, *ast.NullNode, *ast.DirectiveNode, *ast.CommentGroupNode:
			continue
		}
		if body != nil {
			return nil, r.errorAt(document.Body, "a second YAML document starts here").Hint("remove the --- line above it")
		}
		body = document.Body
	}
	return body, nil
}

func (r assertionsReader) errorAt(node ast.Node, format string, args ...any) *diag.Error {
	position := node.GetToken().Position
	return diag.At(diag.Pos{File: r.name, Line: position.Line, Column: position.Column}, format, args...)
}

// read sets a field from a node. Null leaves the default.
func (r assertionsReader) read(node ast.Node, field reflect.Value, path string) error {
	if node == nil || node.Type() == ast.NullType {
		return nil
	}
	switch target := field.Addr().Interface().(type) {
	case *bool:
		value, ok := node.(*ast.BoolNode)
		if !ok {
			return r.errorAt(node, "%s must be true or false", path)
		}
		*target = value.Value
		return nil
	case **int:
		*target = new(int)
		return r.readCount(node, *target, path)
	case *int:
		return r.readCount(node, target, path)
	case *[]string:
		return r.readPatterns(node, target, path)
	}
	return r.readSection(node, field, path)
}

func (r assertionsReader) readCount(node ast.Node, target *int, path string) error {
	count, err := strconv.Atoi(strings.TrimSuffix(node.GetToken().Value, ".0"))
	if err != nil || count < 1 || count > 1<<30 {
		return r.errorAt(node, "%s must be a whole number, 1 or more", path)
	}
	*target = count
	return nil
}

func (r assertionsReader) readPatterns(node ast.Node, target *[]string, path string) error {
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		return r.errorAt(node, "%s must be a list", path).Hint(`write it as ["one", "two"]`)
	}
	*target = nil
	for _, item := range list.Values {
		pattern := item.GetToken().Value
		if kind := item.Type(); pattern == "" || kind != ast.StringType && kind != ast.IntegerType && kind != ast.FloatType {
			return r.errorAt(item, "each item of %s must be text that is not empty", path).Hint("put it in quotes")
		}
		if strings.HasSuffix(path, "ignore_patterns") {
			if cause := patternFault(pattern); cause != "" {
				return r.errorAt(item, "%q is not a regular expression: %s", pattern, cause).Hint(`put \ before ( [ * + or ? to mean the character itself`)
			}
		}
		*target = append(*target, pattern)
	}
	return nil
}

// patternFault names what JavaScript would refuse too. It allows what only Go lacks, such as lookahead.
func patternFault(pattern string) string {
	if strings.HasPrefix(pattern, "(?i)") {
		return "JavaScript has no (?i)"
	}
	_, err := syntax.Parse(pattern, syntax.Perl)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		switch problem.Code {
		case syntax.ErrMissingBracket, syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingRepeatArgument,
			syntax.ErrInvalidRepeatOp, syntax.ErrTrailingBackslash:
			return string(problem.Code)
		}
	}
	return ""
}

func (r assertionsReader) readSection(node ast.Node, section reflect.Value, path string) error {
	if enabled := section.FieldByName("Enabled"); enabled.IsValid() && node.Type() == ast.BoolType {
		return r.read(node, enabled, path)
	}
	var keys []string
	for field := range section.Type().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return r.errorAt(node, "%s must be an object", path).Hint("its keys are %s", strings.Join(keys, ", "))
	}
	for _, entry := range mapping.Values {
		key := entry.Key.GetToken().Value
		i := slices.Index(keys, key)
		if i < 0 {
			return r.errorAt(entry.Key, "unknown key %q in %s; the nearest known key is %q", key, path, diag.Nearest(key, keys)).
				Hint("the keys here are %s", strings.Join(keys, ", "))
		}
		if err := r.read(entry.Value, section.Field(i), path+"."+key); err != nil {
			return err
		}
	}
	return nil
}
