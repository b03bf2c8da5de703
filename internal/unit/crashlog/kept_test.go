package crashlog

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// The sample is frozen. Writing it back shows that no key of it has been renamed or dropped.
func TestFormatOneIsReadWholeAndANewerOneRefused(t *testing.T) {
	frozen, err := os.ReadFile("testdata/format1" + KeptSuffix)
	testkit.Must(t, err)
	if kept, err := DecodeKept("x", frozen); err != nil || !bytes.Equal(EncodeKept(kept), frozen) {
		t.Errorf("got %+v, %v", kept, err)
	}
	if _, err := DecodeKept("x", []byte(`{"format": 2, "crashes": {}}`)); err == nil || !strings.Contains(err.Error(), "has format 2") {
		t.Errorf("got %v", err)
	}
}
