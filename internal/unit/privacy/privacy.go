// Package privacy keeps secrets and local data out of generated unit tests.
package privacy

import (
	"encoding/base64"
	"encoding/hex"
	"io"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
)

// A shorter word of a private file is as likely to be an ordinary one as a secret.
const shortestSecret = 6

// Text that shares this many bytes in a row with a token gives part of it away.
const shortestFragment = 8

// The system's own tables are the same for everyone.
var publicFolders = []string{"/usr/share/", "/usr/lib/", "/etc/localtime", "/etc/mime.types", "/etc/ssl/", "/proc/", "/sys/", "/dev/"}

// Privacy keeps out of tests what the code read from a git-ignored file, from outside the project
// or from the user's environment file. Confinement cannot: it leaves reading alone.
type Privacy struct {
	Root string
	// Libraries are the folders of installed code, whose data is public.
	Libraries []string
	Ignored   func(path string) bool
	// Secrets are texts to keep out, to which those of the files that the import reads are added.
	Secrets []string

	fragments map[string]bool // in lower case
	verdicts  sync.Map
}

// Within reports whether path is in folder.
func Within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// refusal says why a file's content may not reach a test, or is "".
func (p *Privacy) refusal(path string) string {
	if known, ok := p.verdicts.Load(path); ok {
		return known.(string)
	}
	verdict := ""
	switch {
	case slices.ContainsFunc(p.Libraries, func(folder string) bool { return Within(folder, path) }),
		slices.ContainsFunc(publicFolders, func(prefix string) bool { return strings.HasPrefix(path, prefix) }):
	case !Within(p.Root, path):
		verdict = "reads " + path + ", outside the project"
	case p.Ignored(path):
		rel, _ := filepath.Rel(p.Root, path)
		verdict = "reads " + filepath.ToSlash(rel) + ", which git ignores"
	}
	p.verdicts.Store(path, verdict)
	return verdict
}

// Learn takes the words of the private files that the import read as secrets, unless the source
// itself spells them.
func (p *Privacy) Learn(reads []string, source string) {
	for _, path := range reads {
		if filepath.IsAbs(path) && p.refusal(path) != "" {
			p.Secrets = append(p.Secrets, strings.FieldsFunc(head(path), func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=,;{}[]", r) })...)
		}
	}
	// Code takes a URL apart, and the password is then on its own.
	for _, secret := range p.Secrets {
		if _, rest, isURL := strings.Cut(secret, "://"); isURL {
			p.Secrets = append(p.Secrets, strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune(":/@?&=", r) })...)
		}
	}
	code := head(source)
	p.Secrets = slices.DeleteFunc(p.Secrets, func(s string) bool { return len(s) < shortestSecret || strings.Contains(code, s) })
	slices.Sort(p.Secrets)
	p.Secrets = slices.Compact(p.Secrets)
	p.fragments = map[string]bool{}
	for _, secret := range p.Secrets {
		// Parts of plain words and numbers are everywhere, and those of a token are not.
		if !strings.ContainsFunc(secret, unicode.IsDigit) || !strings.ContainsFunc(secret, unicode.IsLetter) {
			continue
		}
		for _, form := range spellings(secret) {
			for fragment := range fragmentsOf(form) {
				p.fragments[fragment] = true
			}
		}
	}
	for fragment := range fragmentsOf(code) {
		delete(p.fragments, fragment)
	}
}

// spellings returns a secret as it is and as code commonly encodes it. Base64 spells it in three
// ways, by how many bytes come before.
func spellings(secret string) []string {
	forms := []string{secret, url.QueryEscape(secret), hex.EncodeToString([]byte(secret))}
	for skip := range 3 {
		forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(secret[skip:])))
	}
	return forms
}

func fragmentsOf(text string) iter.Seq[string] {
	text = strings.ToLower(text)
	return func(yield func(string) bool) {
		for end := shortestFragment; end <= len(text) && yield(text[end-shortestFragment:end]); end++ {
		}
	}
}

// LearnAfterFailure stands in for what a failed import could not tell: it takes it that the
// project's .env was read.
func (p *Privacy) LearnAfterFailure(source string) {
	p.Learn([]string{filepath.Join(p.Root, ".env")}, source)
}

// Redact returns text with a placeholder for each secret.
func (p *Privacy) Redact(text string) string {
	// The longest go first, as one may hold another.
	for _, secret := range slices.SortedStableFunc(slices.Values(p.Secrets), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "[private]")
		}
	}
	return word.ReplaceAllStringFunc(text, func(w string) string {
		if p.tells(w) {
			return "[private]"
		}
		return w
	})
}

var word = lazyre.New(`[^\s'"]+`)

// ProjectReads returns the paths in the project that the code has read or looked for so far.
func (p *Privacy) ProjectReads() (paths []string) {
	for key := range p.verdicts.Range {
		if path := key.(string); Within(p.Root, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func head(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, 256<<10))
	return string(data)
}

// LocalTexts are the texts that would tie a test to this machine.
func (p *Privacy) LocalTexts() []string {
	return slices.DeleteFunc(append([]string{p.Root}, p.Libraries...), func(folder string) bool { return len(folder) < shortestSecret })
}

func (p *Privacy) tells(text string) bool {
	if len(p.fragments) > 0 {
		for fragment := range fragmentsOf(text) {
			if p.fragments[fragment] {
				return true
			}
		}
	}
	return len(text) >= shortestSecret && slices.ContainsFunc(p.Secrets, func(secret string) bool { return strings.Contains(text, secret) })
}

func (p *Privacy) holds(v *unit.Value) bool {
	return v != nil && len(p.Secrets) > 0 && (p.tells(v.Text) || slices.ContainsFunc(v.Parts(), p.holds))
}

// Judge blocks a run that read private data, and takes secrets out of it.
func (p *Privacy) Judge(run *unit.Run) {
	for _, path := range run.Reads {
		if reason := p.refusal(path); reason != "" && run.Status != unit.Blocked {
			run.Status, run.Detail = unit.Blocked, reason
		}
	}
	if p.tells(run.Detail) {
		run.Detail = "(a private value)"
	}
	run.Dirty = slices.DeleteFunc(run.Dirty, func(pin unit.Pin) bool { return p.holds(pin.Value) })
}

// masked returns v with each part that holds a secret reduced to its class.
func (p *Privacy) masked(v *unit.Value) *unit.Value {
	if !p.holds(v) {
		return v
	}
	if v.Kind == unit.Object && v.Call != nil {
		return &unit.Value{Kind: unit.Instance, Ref: &v.Call.Fn}
	}
	if v.Kind == unit.Varies {
		return &unit.Value{Kind: unit.Varies, Ref: v.Ref}
	}
	if p.tells(v.Text) || slices.ContainsFunc(v.Keys, p.holds) {
		return &unit.Value{Kind: unit.Varies, Ref: &unit.Ref{Name: string(v.Kind)}}
	}
	for i := range v.Items {
		v.Items[i] = p.masked(v.Items[i])
	}
	for i := range v.Fields {
		v.Fields[i].Value = p.masked(v.Fields[i].Value)
	}
	return v
}

// CleanOutcome judges a run, and masks the secrets in what it gave.
func (p *Privacy) CleanOutcome(o *unit.Outcome) {
	p.Judge(&o.Run)
	o.Result, o.Error, o.Message = p.masked(o.Result), p.masked(o.Error), p.masked(o.Message)
	for i := range o.Effects {
		o.Effects[i].Value = p.masked(o.Effects[i].Value)
	}
	for i := range o.After {
		o.After[i] = p.masked(o.After[i])
	}
}

// CleanTrace keeps the search from solving for a secret, and so writing it down as an input.
func (p *Privacy) CleanTrace(t *unit.Trace) {
	t.Hints = slices.DeleteFunc(t.Hints, func(h unit.Hint) bool { return p.holds(h.To) })
	for i := range t.Terms {
		if p.tells(t.Terms[i].Text) {
			t.Terms[i].Op, t.Terms[i].Text, t.Exact = "private", "", false
		}
	}
}

// CleanProgram takes secrets out of the values that inputs are made from.
func (p *Privacy) CleanProgram(program *unit.Program) {
	if len(p.Secrets) == 0 {
		return
	}
	var cleanType func(t *unit.Type)
	cleanType = func(t *unit.Type) {
		t.Values = slices.DeleteFunc(t.Values, p.holds)
		for _, inner := range t.Elems {
			cleanType(inner)
		}
		for _, member := range t.Members {
			cleanType(member.Type)
		}
	}
	callables := slices.Clone(program.Targets)
	for _, class := range program.Classes {
		callables = slices.Concat(callables, class.Makers, class.Methods)
	}
	for _, callable := range callables {
		callable.Constants = slices.DeleteFunc(callable.Constants, p.holds)
		callable.Examples = slices.DeleteFunc(callable.Examples, func(c *unit.Call) bool { return slices.ContainsFunc(c.Values(), p.holds) })
		for i := range callable.Params {
			param := &callable.Params[i]
			if cleanType(param.Type); p.holds(param.Default) {
				param.Default = nil
			}
		}
	}
}

// SecretsOf returns the values of KEY=VALUE settings.
func SecretsOf(variables []string) (secrets []string) {
	for _, variable := range variables {
		_, value, _ := strings.Cut(variable, "=")
		secrets = append(secrets, value)
	}
	return secrets
}
