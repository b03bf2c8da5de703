package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A section is the options of one command, or with no name those of the top level.
type section struct {
	name    string
	options []option
	// once names the flags that describe a single run. A standing --force, for one, would
	// overwrite a colleague's edits without anyone having asked.
	once []string
}

type option struct {
	name, kind string
	oneOf      []string
	// fields are where the value goes: one field, and for a top-level option each section's copy.
	fields []reflect.Value
}

// sectionsOf lists the top level first, so that reading in order lets a section override it.
func sectionsOf(config *Config) []section {
	value := reflect.ValueOf(config).Elem()
	everywhere := []string{"force", "check", "json", "root"}
	top := section{options: optionsOf(value), once: everywhere}
	sections := []section{top}
	for field, fieldValue := range value.Fields() {
		name := field.Tag.Get("section")
		if name == "" {
			continue
		}
		command := section{name, optionsOf(fieldValue), slices.Concat(everywhere, strings.Fields(field.Tag.Get("once")))}
		for i, shared := range top.options {
			top.options[i].fields = append(shared.fields, command.find(shared.name).fields...)
		}
		sections = append(sections, command)
	}
	return sections
}

func optionsOf(value reflect.Value) []option {
	var options []option
	for _, field := range reflect.VisibleFields(value.Type()) {
		if name, kind, _ := strings.Cut(field.Tag.Get("option"), ","); name != "" {
			fields := []reflect.Value{value.FieldByIndex(field.Index)}
			options = append(options, option{name, kind, strings.Fields(field.Tag.Get("oneof")), fields})
		}
	}
	return options
}

func (s section) find(name string) *option {
	for i := range s.options {
		if s.options[i].name == name {
			return &s.options[i]
		}
	}
	return nil
}

// variable is the option's name in the environment.
func (s section) variable(o option) string {
	return strings.ToUpper("TESTWRIGHT_" + strings.TrimPrefix(s.name+"_"+o.name, "_"))
}

// wants describes the values that the option takes, to follow "must be".
func (o option) wants() string {
	switch o.fields[0].Interface().(type) {
	case bool:
		return "true or false"
	case []string:
		if len(o.oneOf) > 0 {
			return "a list of " + strings.Join(o.oneOf, ", ")
		}
		return "a list of texts"
	case time.Duration:
		return "a duration above zero with its unit, such as 90s or 5m"
	case int, int64:
		if o.kind == "positive" {
			return "a whole number above zero"
		}
		return "a whole number"
	}
	if len(o.oneOf) > 0 {
		return "one of " + strings.Join(o.oneOf, ", ")
	}
	return "text"
}

// set stores the value that text spells. Unless base is empty, paths are resolved against it.
// The error reads on from the option's name.
func (o option) set(text, base string) error {
	if o.isList() {
		return o.setList(o.split(text), base)
	}
	value, err := o.parse(text, base)
	if err != nil {
		return o.refuse(text)
	}
	o.store(value)
	return nil
}

func (o option) isList() bool { return o.fields[0].Kind() == reflect.Slice }

// split reads a list from a variable. Commands and patterns are full of commas, so an item is a
// line, unless the items are words from a fixed set.
func (o option) split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == ',' && len(o.oneOf) > 0 })
}

func (o option) setList(items []string, base string) error {
	values := make([]string, len(items))
	for i, item := range items {
		var err error
		if values[i], err = o.parseText(item, base); err != nil {
			return o.refuse(item)
		}
	}
	o.store(values)
	return nil
}

func (o option) refuse(text string) error {
	return fmt.Errorf("must be %s, not %.60q", o.wants(), text)
}

func (o option) store(value any) {
	for _, field := range o.fields {
		field.Set(reflect.ValueOf(value).Convert(field.Type()))
	}
}

var errNotAllowed = errors.New("not allowed")

func (o option) parse(text, base string) (any, error) {
	word := strings.TrimSpace(text)
	var number int64
	var err error
	switch o.fields[0].Interface().(type) {
	case bool:
		return parseBool(word)
	case string:
		return o.parseText(text, base)
	case time.Duration:
		var duration time.Duration
		duration, err = time.ParseDuration(word)
		number = int64(duration)
	default:
		number, err = strconv.ParseInt(word, 10, o.fields[0].Type().Bits())
	}
	if o.kind == "positive" && number <= 0 {
		return nil, errNotAllowed
	}
	return number, err
}

func parseBool(word string) (bool, error) {
	switch strings.ToLower(word) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errNotAllowed
}

func (o option) parseText(text, base string) (string, error) {
	switch {
	case len(o.oneOf) > 0:
		text = strings.TrimSpace(text)
		if !slices.Contains(o.oneOf, text) {
			return "", errNotAllowed
		}
	case base == "" || text == "":
	case o.kind == "path" && text != "-", o.kind == "program" && filepath.Base(text) != text:
		// A program's bare name is left to be looked up on PATH, as a shell would.
		return resolve(text, base), nil
	}
	return text, nil
}

func resolve(path, base string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			base, path = home, "./"+rest
		}
	}
	resolved := filepath.Join(base, path)
	// A final slash says "folder" of a name such as tests.unit/, and Join drops it.
	if os.IsPathSeparator(path[len(path)-1]) {
		resolved += string(filepath.Separator)
	}
	return resolved
}
