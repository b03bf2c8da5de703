package match

import (
	"fmt"
	"slices"
	"testing"

	"github.com/testwright/testwright/internal/element"
)

// toolbar lays out buttons, given as id and text, from left to right.
func toolbar(buttons ...[2]string) []element.Fingerprint {
	var page []element.Fingerprint
	for i, button := range buttons {
		page = append(page, element.Fingerprint{
			Tag: "button", Role: "button", ID: button[0], Name: button[1], Text: button[1], Classes: []string{"btn"},
			XPath: fmt.Sprintf("/html[1]/body[1]/div[1]/button[%d]", i+1), Box: element.Box{X: 100 * i, Y: 50, Width: 90, Height: 30},
		})
	}
	return page
}

func TestAcceptsOnlyAClearWinner(t *testing.T) {
	before := toolbar([2]string{"save", "Save"}, [2]string{"draft", "Save draft"}, [2]string{"cancel", "Cancel"})
	for name, c := range map[string]struct {
		page []element.Fingerprint
		want int // -1 for a refusal
	}{
		"its id changed":              {toolbar([2]string{"a", "Save"}, [2]string{"b", "Save draft"}, [2]string{"c", "Cancel"}), 0},
		"its text changed":            {toolbar([2]string{"save", "Apply"}, [2]string{"draft", "Save draft"}, [2]string{"cancel", "Cancel"}), 0},
		"it moved":                    {toolbar([2]string{"c", "Cancel"}, [2]string{"b", "Save draft"}, [2]string{"a", "Save"}), 2},
		"a look-alike took its place": {toolbar([2]string{"draft", "Save draft"}, [2]string{"cancel", "Cancel"}), -1},
		"a stranger took its place":   {toolbar([2]string{"x", "Export"}, [2]string{"draft", "Save draft"}, [2]string{"cancel", "Cancel"}), -1},
		"it has a twin":               {toolbar([2]string{"c", "Cancel"}, [2]string{"a", "Save"}, [2]string{"b", "Save"}), -1},
		"the page is empty":           {nil, -1},
	} {
		got := -1
		ranked := NewPage(c.page).Rank(before[0], before[1:])
		if len(ranked) > 0 && ranked[0].Accepted() {
			got = ranked[0].Index
		}
		if got != c.want {
			t.Errorf("%s: chose %d, want %d: %.2f", name, got, c.want, ranked[0].Confidence)
		}
	}
}

func TestNestedNodesAreNotRivals(t *testing.T) {
	old := element.Fingerprint{Tag: "a", Text: "Pricing", Href: "http://www.shop.test/pricing/", XPath: "/html[1]/a[1]", Box: element.Box{Width: 60, Height: 20}}
	link := old
	link.Href, link.XPath = "https://shop.test/pricing?from=menu", "/html[1]/li[1]/a[1]"
	item := element.Fingerprint{Tag: "li", Text: "Pricing", XPath: "/html[1]/li[1]", Box: old.Box}
	ranked := NewPage([]element.Fingerprint{item, link}).Rank(old, nil)
	if len(ranked) != 1 || ranked[0].Index != 1 || !ranked[0].Accepted() || ranked[0].Evidence[SameLink] != 1 {
		t.Errorf("got %+v, want the link alone", ranked)
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		"header-GlobalSearch__btn2": {"header", "global", "search", "btn2"},
		"Women’s Accessories":       {"women", "accessory"},
		"Sign-in, or log off":       {"login", "or", "logout"},
		"保存 OK":                     {"保", "存", "ok"},
	} {
		if got := Words(text); !slices.Equal(got, want) {
			t.Errorf("Words(%q) = %q, want %q", text, got, want)
		}
	}
}
