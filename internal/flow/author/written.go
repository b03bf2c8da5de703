package author

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow/author/suite"
)

// The comments that give a written file its parts. The 1 is the format of the digest.
const (
	stepLead     = "# Step: "
	digestLead   = "# suite digest 1:"
	sentenceLead = "# - "
	modelNote    = "# Written by a model:\n"
)

// digestsOf returns a digest of how the test opens, and then one for each job's words.
func digestsOf(test *suite.Test) []string {
	digests := []string{digest(test.URL.Text, test.Timeout.String())}
	for _, job := range test.Jobs {
		next := digest(job.Name, textOf(job.Prompt), textOf(job.Acceptance))
		for slices.Contains(digests, next) {
			next = digest(next) // the same words may need other commands the second time
		}
		digests = append(digests, next)
	}
	return digests
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func textOf(lines []suite.Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

func digestsIn(text string) (digests []string) {
	for line := range strings.Lines(text) {
		if digest, found := strings.CutPrefix(strings.TrimSpace(line), digestLead); found {
			digests = append(digests, digest)
		}
	}
	return digests
}

// IsAuthored reports whether a file's text was written from a suite.
func IsAuthored(text string) bool { return len(digestsIn(text)) > 0 }

// IsCurrent reports whether a file's text was written from the test as it is now.
func IsCurrent(text string, test *suite.Test) bool {
	return slices.Equal(digestsIn(text), digestsOf(test))
}

// sectionsOf returns the lines under each digest, without the custom regions, which regen carries over itself.
// The lines before the first digest are under "".
func sectionsOf(text string) map[string]string {
	sections, current, isCustom := map[string]string{}, "", false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		digest, isDigest := strings.CutPrefix(line, digestLead)
		switch {
		case isDigest:
			// The job's own heading was taken for the end of the section before.
			if at := strings.LastIndex(sections[current], stepLead); at >= 0 && strings.Count(sections[current][at:], "\n") == 1 {
				sections[current] = sections[current][:at]
			}
			current = digest
		case strings.HasPrefix(line, "# CUSTOM CODE "):
			isCustom = strings.HasPrefix(line, "# CUSTOM CODE START")
		case line != "" && !isCustom:
			sections[current] += line + "\n"
		}
	}
	return sections
}

// KeepsEdits reports whether next has all that was changed in a file, by a person or by healing, since it was base.
func KeepsEdits(base, edited, next string) bool {
	was, now := sectionsOf(base), sectionsOf(next)
	for digest, lines := range sectionsOf(edited) {
		if lines != was[digest] && lines != now[digest] {
			return false
		}
	}
	return true
}
