package author_test

import (
	"context"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/author"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/testkit"
)

func TestAnAdvisorPicksAnOptionOrNone(t *testing.T) {
	file, err := oxtest.Read("t", "t", "fill css=#user value=${USER}\n")
	testkit.Must(t, err)
	doubt := heal.Doubt{Options: []element.Fingerprint{{Tag: "a", Text: "Help"}, {Tag: "button", Text: "Go on", Near: secretUser}}}
	const none, rubbish = -1, -2
	for reply, want := range map[string]int{"2: the same place": 1, "**1**": rubbish, "1": 0, "None.": none, "3: yes": rubbish, "2 or 1, perhaps": rubbish, "": rubbish} {
		model := func(_ context.Context, _, question string) (string, error) {
			if strings.Contains(question, secretUser) || !strings.Contains(question, `2. button "Go on"`) {
				t.Error(question)
			}
			return reply, nil
		}
		got, _, err := author.Advisor(model, file.Flow, lookupEnv, strings.Clone)(t.Context(), doubt)
		if got != max(want, none) || (err != nil) != (want == rubbish) {
			t.Errorf("%q: %d, %v", reply, got, err)
		}
	}
}
