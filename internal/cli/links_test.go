package cli

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// anchors are those that GitHub gives a page's headings.
func anchors(page testkit.Page) (all []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page.Prose, -1) {
		kept := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		all = append(all, strings.ReplaceAll(kept, " ", "-"))
	}
	return all
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^():#]*)(?:#([^()]*))?\)`)
	linked := map[string]bool{"README.md": true}
	pages := testkit.Manual(t)
	for _, page := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(page.Prose, "code"), -1) {
			target, anchor := page.Path, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page.Path), match[1])
				linked[target] = true
			}
			if _, err := os.Stat(testkit.Path(target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.Path, target)
			} else if anchor != "" && !slices.Contains(anchors(testkit.ReadPage(t, target)), anchor) {
				t.Errorf("%s links to #%s, which %s does not have", page.Path, anchor, target)
			}
		}
	}
	for _, page := range pages {
		if strings.HasPrefix(page.Path, "docs/") && !linked[page.Path] {
			t.Errorf("nothing links to %s", page.Path)
		}
	}
}
