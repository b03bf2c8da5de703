package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/testkit"
)

// These tests read the manual. Those that run its commands are in cmd/testwright.

var (
	codeSpan = regexp.MustCompile("`([^`]+)`")
	// The program's name where a shell would take it for a command, and what follows.
	invocation = regexp.MustCompile(`(?:^|[|&;(]|run:|entry:|npx|uvx|\w=\S+\s)\s*(?:go run \./cmd/)?testwright ((?:'[^']*'|"[^"]*"|[^|&;)>#'"])*)`)
	shellWord  = regexp.MustCompile(`(?:\$\{\{.*?\}\}|'[^']*'|"[^"]*"|\S)+`)
	flagName   = regexp.MustCompile(`--([a-z][a-z0-9-]*)`)
	literal    = regexp.MustCompile(`^[a-z][a-z,-]*$`)
)

// misuse says what is wrong with the arguments, or returns nil. Words such as DIR may stand for values.
func misuse(root *cobra.Command, arguments string) error {
	words := shellWord.FindAllString(arguments, -1)
	command, words, err := root.Find(words)
	if err != nil {
		return err
	}
	if command == root && len(words) > 0 && literal.MatchString(words[0]) {
		return fmt.Errorf("there is no command %s", words[0])
	}
	for i, word := range words {
		if word == "--" {
			break
		}
		name, isFlag := strings.CutPrefix(strings.Trim(word, "[]"), "--")
		name, value, hasValue := strings.Cut(name, "=")
		if !isFlag || name == "help" {
			continue
		}
		if command.Flag(name) == nil {
			return fmt.Errorf("%s has no flag --%s", command.Name(), name)
		}
		if !hasValue && i+1 < len(words) {
			value = words[i+1]
		}
		if complete, ok := command.GetFlagCompletionFunc(name); ok && literal.MatchString(value) {
			known, _ := complete(command, nil, "")
			for one := range strings.SplitSeq(value, ",") {
				if !slices.Contains(known, one) {
					return fmt.Errorf("--%s does not take %s", name, one)
				}
			}
		}
	}
	return nil
}

func misuses(root *cobra.Command, line string) (found int, faults []error) {
	for _, match := range invocation.FindAllStringSubmatch(strings.TrimSpace(line), -1) {
		if err := misuse(root, match[1]); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", strings.TrimSpace(line), err))
		}
		found++
	}
	return found, faults
}

func TestMisusesAreSeen(t *testing.T) {
	root := newTrial(t, nil).session().newRoot(nil)
	for _, line := range []string{
		"testwright unti a.py", "A=b testwright unit a.py --verify", "- run: testwright e2e --framework jest", "x || testwright --versio",
		"testwright trace --backend 'a | b' --nope -- c", "source <(testwright completion --zsh)", "npx testwright show --shard ${{ a }}",
	} {
		if _, faults := misuses(root, line); len(faults) != 1 {
			t.Errorf("%s: %v", line, faults)
		}
	}
}

func TestTheManualAndTheHelpShowOnlyWhatExists(t *testing.T) {
	root := newTrial(t, nil).session().newRoot(nil)
	commands := append(root.Commands(), root)
	shown := map[string][]string{}
	for _, command := range commands {
		shown[command.Name()+" --help"] = testkit.Block{Text: command.Example}.Lines()
	}
	for _, page := range testkit.Manual(t) {
		for _, span := range codeSpan.FindAllStringSubmatch(page.Prose, -1) {
			shown[page.Path] = append(shown[page.Path], strings.ReplaceAll(span[1], "\n", " "))
		}
		for _, block := range page.Blocks {
			if block.Language == "sh" || block.Language == "yaml" {
				shown[page.Path] = append(shown[page.Path], block.Lines()...)
			}
		}
		if strings.HasPrefix(page.Path, "examples/") {
			continue // its tables may be of the example's own flags
		}
		// The first column of a table of flags.
		for _, cell := range regexp.MustCompile("(?m)^\\| `--[^|]*").FindAllString(page.Prose, -1) {
			for _, name := range flagName.FindAllStringSubmatch(cell, -1) {
				if !slices.ContainsFunc(commands, func(c *cobra.Command) bool { return c.Flag(name[1]) != nil }) {
					t.Errorf("%s: no command has %s", page.Path, name[0])
				}
			}
		}
	}
	total := 0
	for place, lines := range shown {
		for _, line := range lines {
			found, faults := misuses(root, line)
			for _, fault := range faults {
				t.Errorf("%s: %v", place, fault)
			}
			total += found
		}
	}
	if total < 100 {
		t.Errorf("only %d commands were found", total)
	}
}

// A block is taken for a configuration if its first key is one of the top level's.
func TestTheManualsConfigurationsLoad(t *testing.T) {
	root, found := t.TempDir(), 0
	load := func(text string) error {
		testkit.Write(t, root, map[string]string{config.FileName: text})
		_, err := config.Load(root, func(string) string { return "" })
		return err
	}
	for _, page := range testkit.Manual(t) {
		for _, block := range page.Blocks {
			key := regexp.MustCompile(`(?m)^\w+:`).FindString(block.Text)
			if block.Language == "yaml" && key != "" && load(key) == nil {
				if found++; load(block.Text) != nil {
					t.Errorf("%s: %v", page.Path, load(block.Text))
				}
			}
		}
	}
	if found == 0 {
		t.Error("no configuration was found")
	}
}
