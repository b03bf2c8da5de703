package solve

import (
	"fmt"
	"testing"
)

const modelReply = `((a (- 7)) (b (- (/ 1.0 4.0))) (c true) (d 1.5?)
 (e (root-obj (+ (^ x 2) (- 2)) 2)) (f (/ 1 0)))`

func TestReadModel(t *testing.T) {
	reply, err := parseReply(modelReply + `(error "line 1: a ) inside")`)
	model := map[string]num{}
	readModel(model, reply)
	if got := fmt.Sprint(model); err != nil || len(reply) != 2 || got != "map[a:-7 b:-1/4 c:1 d:3/2]" {
		t.Errorf("got %s from %d expressions, %v", got, len(reply), err)
	}
}

func FuzzReply(f *testing.F) {
	for _, seed := range []string{modelReply, "sat\n(:rlimit 12)", `(error "x`, "(((", ")", "((a 1e99999999))"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reply, err := parseReply(text)
		if err != nil && reply != nil {
			t.Fatalf("got both %v and %v", reply, err)
		}
		model := map[string]num{}
		readModel(model, reply)
		for name, v := range model {
			if again, ok := parseNum(v.String()); ok && again.cmp(v) != 0 {
				t.Errorf("%s is %v, which reads back as %v", name, v, again)
			}
		}
	})
}
