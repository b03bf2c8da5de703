package heal

import (
	"bytes"
	"os"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// The sample is frozen. Writing it back shows that no key of it has been renamed or dropped.
func TestFormatOneIsReadWhole(t *testing.T) {
	const path = "testdata/format1" + MemorySuffix
	frozen, err := os.ReadFile(path)
	testkit.Must(t, err)
	memory, err := ReadMemory(path)
	testkit.Must(t, err)
	if found := memory.find("click css=#sign-in"); found == nil || found.Fingerprint.Name != "Sign in" || !bytes.Equal(memory.Text(), frozen) {
		t.Errorf("got %s", memory.Text())
	}
}
