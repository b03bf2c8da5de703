package probe

import (
	"encoding/json"
	"testing"

	"github.com/testwright/testwright/internal/unit"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"problem":{"message":"m","file":"a.ts","line":3}}`))
	f.Add([]byte(`{"results":[{"status":"returned","result":{"k":"list","items":[{"k":"int","v":"1"}]}}]}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var reply struct{ Results []unit.Outcome }
		if err := decode(line, &reply); err == nil && !json.Valid(line) {
			t.Fatalf("read as %+v", reply)
		}
	})
}
