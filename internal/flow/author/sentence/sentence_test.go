package sentence

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// spell gives each intent as its action or check, its value, and its last reading, which is the most taken apart.
func spell(intents []Intent) string {
	verbs := strings.Fields("? - visit choose submit login answer - shows counts - on no-errors")
	var all []string
	for _, i := range intents {
		words := []string{strings.Trim(verbs[i.Verb], "-"), string(i.Action), string(i.Check), string(i.Op), i.Value}
		if i.Negated {
			words = append(words, "not")
		}
		for p := i.Object; len(p) > 0; p = p[len(p)-1].In {
			words = append(words, fmt.Sprintf("<%s>", strings.TrimSpace(p[len(p)-1].Kind+" "+p[len(p)-1].Name)))
		}
		all = append(all, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(all, "; ")
}

func TestInstructions(t *testing.T) {
	for text, want := range map[string]string{
		"Navigate to http://localhost:3000/a.html.":           "visit http://localhost:3000/a.html",
		"Go to the first page":                                "visit",
		"Open the todo list application":                      "visit",
		"Please click on the 'Sign in' button":                "click <button Sign in>",
		"Click Save and close":                                "click <Save and close>",
		`Click "Save and click Go"`:                           "click <Save and click Go>",
		"Click Delete in the row Milk, and accept the dialog": "click <Delete> <item Milk>; answer",
		"In the Milk row, click Edit":                         "click <Edit> <item Milk>",
		"Type salt and iron into Search then press Enter":     "fill salt and iron <Search>; press Enter",
		`Enter "a. b" in Name and "c" in the City field`:      "fill a. b <Name>; fill c <field City>",
		`Fill in Name with “Dr. No” and City with Rome`:       "fill Dr. No <Name>; fill Rome <City>",
		`Enter the username "admin"`:                          "fill admin <username>",
		`Enter username "a" and password "b"`:                 "fill a <username>; fill b <password>",
		`Type "admin" into Username and Password`:             "fill admin <Username and Password>",
		`In the Name field, type "x"`:                         "fill x <field Name>",
		"Type Check the plan into Notes":                      "fill Check the plan <Notes>",
		"Enter a valid address into Email":                    "?",
		"Login to shop with username=${U} password=${P}":      "login ${U}",
		`Sign in with username "a" and password "b"`:          "login a",
		`Select "High" from the priority dropdown`:            "choose High <select priority>",
		"Press Ctrl+A":                      "press Control+a",
		"Press Delete":                      "click <Delete>",
		"Check Remember me":                 "check <Remember me>",
		`Check the "Terms" checkbox`:        "check <checkbox Terms>",
		"Check that it all works":           "?",
		"Check the total is 5":              "shows == 5 <total>",
		"If there is a banner, click Close": "?",
		"Add 2 products to cart":            "?",
		"Filter to show only active items":  "?",
		"Wait for the task list to load":    "visible <list task>",
		"Wait until the spinner disappears": "hidden <spinner>",
		`Wait for "Saved" to appear`:        "visible <Saved>",
		`Expect the title to be "Board"`:    "title == Board",
	} {
		if got := spell(Instructions(text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestClaims(t *testing.T) {
	for text, want := range map[string]string{
		"Click Save":                                 "?",
		"the open count shows 5 open":                "counts == 5 <open> <open count>",
		`the task list contains "Milk"`:              "shows contains Milk <list task>",
		`the task list should contain "Milk"`:        "shows contains Milk <list task>",
		`the list doesn't show "Milk"`:               "shows contains Milk not <list>",
		`"Milk" should not be visible`:               "hidden <Milk>",
		`"Milk" is no longer in the list`:            "hidden <Milk> <list>",
		`"A" and "B" are visible`:                    "visible <A>; visible <B>",
		`I see "A", "B" and "C"`:                     "visible <A>; visible <B>; visible <C>",
		`a success message "Saved" is displayed`:     "visible <Saved>",
		"Three items are visible in the list":        "counts == 3 <items> <list>",
		"there are at least 2 rows":                  "counts >= 2 <rows>",
		"there is no Save button":                    "hidden <button Save>",
		"Title is empty":                             "shows == <Title>",
		"the URL does not contain /login":            "url contains /login not",
		"the user is redirected to /home":            "url == /home",
		"page loads without errors":                  "no-errors",
		"you are on the home page and see no errors": "on; no-errors",
		"Each item shows the correct text":           "?",
		"products are added successfully":            "?",
	} {
		if got := spell(Claims(text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestNoLineIsSkipped(t *testing.T) {
	word := rapid.SampledFrom(strings.Split(`click|type|into|in|and|then|,|.|"|"a"|""|'|is|visible|shows|the|row|2|no|${A}|wait for|open|first|`+"\U000F0001|\xff", "|"))
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOfN(word, 1, 12).Draw(t, "words"), " ")
		if len(Instructions(line)) == 0 {
			t.Fatal("no intent")
		}
		for _, intent := range Claims(line) {
			if !intent.IsClaim {
				t.Fatalf("%q is no claim", intent.Text)
			}
		}
	})
}
