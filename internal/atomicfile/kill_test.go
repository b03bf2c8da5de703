package atomicfile

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAKilledWriterLeavesTheOldFile(t *testing.T) {
	const variable = "ATOMICFILE_TEST_PATH"
	if path := os.Getenv(variable); path != "" {
		_ = Stream(path, func(out io.Writer) error {
			_, _ = io.WriteString(out, strings.Repeat("more than any buffer holds", 100_000))
			fmt.Println("half way")
			_, err := io.ReadAll(os.Stdin)
			return err
		})
		return
	}
	path := filepath.Join(t.TempDir(), "file")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	_, _ = child.StdinPipe()
	stdout, _ := child.StdoutPipe()
	if err := Write(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	said, _ := bufio.NewReader(stdout).ReadString('\n')
	_, _ = child.Process.Kill(), child.Wait()
	if text, err := os.ReadFile(path); said != "half way\n" || string(text) != "old" {
		t.Errorf("after %q the file holds %.20q: %v", said, text, err)
	}
}
