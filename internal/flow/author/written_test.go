package author_test

import (
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/flow/author"
)

func TestAnEditIsKeptOnlyWithItsJob(t *testing.T) {
	const base = "# suite digest 1:0\nreload\n\n# Step: a\n# suite digest 1:a\nclick css=#a\n\n# Step: b\n# suite digest 1:b\nclick css=#b\n"
	edited := strings.Replace(base, "#a", "#mended", 1)
	for name, c := range map[string]struct {
		edited, next string
		want         bool
	}{
		"another job changed":    {edited, strings.NewReplacer("1:b", "1:c", "Step: b", "Step: c").Replace(edited), true},
		"the edited job changed": {edited, strings.Replace(base, "1:a", "1:c", 1), false},
		"a line before all jobs": {"reload\n" + base, base, false},
		"a custom region":        {base + "# CUSTOM CODE START\nreload\n# CUSTOM CODE END\n", base, true},
	} {
		if author.KeepsEdits(base, c.edited, c.next) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}
