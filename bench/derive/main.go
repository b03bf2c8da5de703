// Command derive times the making of a test from synthetic recordings of two sizes.
//
//	go run ./bench/derive
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/testkit/rig"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

var runs = flag.Int("runs", 15, "how many times each is timed; the median is printed")

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	folder, binary, clean, err := rig.Workshop("")
	if err != nil {
		return err
	}
	defer clean()
	fmt.Println("| Actions | Requests | Bodies | Deriving the flow, correlation included | `generate_test` over stdio | Checks |\n|---|---|---|---|---|---|")
	for _, actions := range []int{50, 500} {
		project, err := rig.NewProject(filepath.Join(folder, fmt.Sprint(actions)), binary)
		if err != nil {
			return err
		}
		if err := measure(ctx, project, synthesise(actions)); err != nil {
			return err
		}
	}
	return nil
}

func measure(ctx context.Context, project *rig.Project, r *recording) error {
	stored, err := save(project.Dir, r.events)
	if err != nil {
		return err
	}
	deriving, err := median(func() error {
		_, err := derive.Flow(stored, derive.Options{Assertions: derive.DefaultAssertions()})
		return err
	})
	if err != nil {
		return err
	}
	server := exec.Command(project.Binary, "mcp")
	server.Dir = project.Dir
	client, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	var answer struct{ Checks int }
	generating, err := median(func() error {
		result, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "generate_test", Arguments: map[string]any{}})
		if err != nil {
			return err
		}
		text, _ := json.Marshal(result.StructuredContent)
		if err := json.Unmarshal(text, &answer); err != nil || result.IsError || answer.Checks == 0 {
			return fmt.Errorf("generate_test answered %.500s", text)
		}
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Printf("| %d | %d | %d kB | %.1f ms | %.1f ms | %d |\n", r.actions, r.requests, r.bytes/1000,
		timeline.Milliseconds(deriving), timeline.Milliseconds(generating), answer.Checks)
	return nil
}

// save returns the recording as the store gives it back.
func save(root string, events []timeline.Event) (t *timeline.Timeline, err error) {
	s, err := store.Open(root, store.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	w, err := s.Begin(timeline.Run{Kind: timeline.Recording})
	if err != nil {
		return nil, err
	}
	for _, e := range events {
		w.Add(w.ID(), e)
	}
	if err := w.Close(nil); err != nil {
		return nil, err
	}
	return s.Timeline(w.ID())
}

func median(work func() error) (time.Duration, error) {
	times := make([]time.Duration, max(*runs, 1))
	for i := range times {
		began := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
