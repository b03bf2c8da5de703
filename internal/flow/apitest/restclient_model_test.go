package apitest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// REST Client runs only inside VS Code, so this is a model of how it reads a file.

var (
	blockStart   = regexp.MustCompile(`(?m)^###.*\n`)
	commentLine  = regexp.MustCompile(`^\s*(#|//)`)
	variableLine = regexp.MustCompile(`(?m)^[ \t]*@([^\s=]+)[ \t]*=[ \t]*(.+?)[ \t]*$`)
	nameLine     = regexp.MustCompile(`(?m)^# @name (\w+)$`)
	reference    = regexp.MustCompile(`\{\{.+?\}\}`)
	backslashed  = regexp.MustCompile(`\\.?`)
)

// sendAsRestClient sends each block that REST Client takes for a request, and counts them.
func sendAsRestClient(t *testing.T, dir, text string, environment map[string]string) (sent int) {
	values := map[string]string{}
	for name, value := range environment {
		values["$processEnv "+name] = value
	}
	for _, m := range variableLine.FindAllStringSubmatch(text, -1) {
		values[m[1]] = backslashed.ReplaceAllStringFunc(m[2], func(s string) string {
			return strings.NewReplacer("n", "\n", "r", "\r", "t", "\t").Replace(s[1:])
		})
	}
	var resolve func(string) string
	resolve = func(s string) string {
		return reference.ReplaceAllStringFunc(s, func(name string) string {
			value, ok := values[name[2:len(name)-2]]
			if !ok {
				t.Errorf("nothing defines %s", name)
			}
			return resolve(value)
		})
	}
	for _, block := range blockStart.Split(text, -1) {
		lines := slices.DeleteFunc(strings.Split(block, "\n"), commentLine.MatchString)
		for len(lines) > 0 && (strings.TrimSpace(lines[0]) == "" || variableLine.MatchString(lines[0])) {
			lines = lines[1:]
		}
		// It offers to send the block of scripts too, which says that it is not a request.
		if len(lines) == 0 || strings.Contains(block, "This block is not a request.") {
			continue
		}
		for key, value := range sendBlock(t, dir, resolve(strings.TrimRight(strings.Join(lines, "\n"), " \n"))) {
			values[nameLine.FindStringSubmatch(block)[1]+".response.body.$."+key] = fmt.Sprint(value)
		}
		sent++
	}
	return sent
}

func sendBlock(t *testing.T, dir, text string) (answer map[string]any) {
	head, body, _ := strings.Cut(text, "\n\n")
	lines, bodyLines := strings.Split(head, "\n"), strings.Split(body, "\n")
	for i, line := range bodyLines {
		if path, ok := strings.CutPrefix(line, "< "); ok {
			if content, err := os.ReadFile(filepath.Join(dir, path)); err == nil {
				bodyLines[i] = string(content)
			}
		}
	}
	if body = strings.Join(bodyLines, "\n"); strings.Contains(head, "multipart/form-data") {
		body = strings.Join(bodyLines, "\r\n")
	}
	method, address, _ := strings.Cut(lines[0], " ")
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	testkit.Must(t, err)
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		request.Header.Add(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	testkit.Must(t, err)
	testkit.Must(t, json.NewDecoder(response.Body).Decode(&answer))
	testkit.Must(t, response.Body.Close())
	return answer
}
