package record

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/element"
)

// A frame is a tab's top document or an iframe.
type frame struct {
	id     string
	tab    *tab
	parent *frame
	// script is where our script runs in the frame's present document.
	script scriptPlace
	// locator finds the iframe in its parent, as last seen. The frame may be gone by the time that an
	// action in it is heard of, as when a button closes its own dialog.
	locator *element.Locator
}

type scriptPlace struct {
	session string
	context int
	// unique tells two documents apart, since each process counts its contexts from 1.
	unique string
}

type frameTree struct {
	Frame       struct{ ID, ParentID, URL, URLFragment string }
	ChildFrames []frameTree
}

func (r *Recorder) frame(t *target, id string) *frame {
	if r.frames[id] == nil {
		r.frames[id] = &frame{id: id, tab: t.tab}
	}
	return r.frames[id]
}

func (f *frame) isTop() bool { return f.id == f.tab.top.id }

func (r *Recorder) learnFrames(t *target, tree frameTree) {
	if tree.Frame.ParentID != "" {
		r.frame(t, tree.Frame.ID).parent = r.frame(t, tree.Frame.ParentID)
	}
	for _, child := range tree.ChildFrames {
		r.learnFrames(t, child)
	}
}

func (r *Recorder) frameAttached(t *target, _ time.Time, p struct{ FrameID, ParentFrameID string }) {
	r.frame(t, p.FrameID).parent = r.frame(t, p.ParentFrameID)
}

func (r *Recorder) frameDetached(_ *target, _ time.Time, p struct{ FrameID, Reason string }) {
	if p.Reason != "swap" { // a swap is a move to another process
		delete(r.frames, p.FrameID)
	}
}

type contextCreation struct {
	Context struct {
		ID             int
		Name, UniqueID string
		AuxData        struct{ FrameID string }
	}
}

func (r *Recorder) contextCreated(t *target, _ time.Time, p contextCreation) {
	if p.Context.Name != t.world || t.worker {
		delete(t.contexts, p.Context.ID) // a new process counts from 1 again
		return
	}
	// A new process forgets this, and its requests would not say which timer sent them.
	r.client.send(t.session, "Runtime.setAsyncCallStackDepth", params{"maxDepth": asyncDepth})
	f := r.frame(t, p.Context.AuxData.FrameID)
	if f.script.session == t.session && t.contexts[f.script.context] == f {
		delete(t.contexts, f.script.context)
	}
	f.script = scriptPlace{t.session, p.Context.ID, p.Context.UniqueID}
	t.contexts[p.Context.ID] = f
	if f.tab.recorded {
		r.refreshFrames(f)
	}
}

func (r *Recorder) contextDestroyed(t *target, _ time.Time, p struct{ ExecutionContextID int }) {
	delete(t.contexts, p.ExecutionContextID)
}

// withFrames calls use with the locators of the iframes that lead to f, outermost first. They are looked
// up afresh, unless the ones known will do. ok is false if one of them cannot be found.
func (r *Recorder) withFrames(f *frame, afresh bool, use func(frames []element.Locator, ok bool)) {
	var chain []*frame
	for at := f; at != nil && !at.isTop(); at = at.parent {
		chain = append(chain, at)
	}
	slices.Reverse(chain)
	finish := func() {
		var frames []element.Locator
		for _, at := range chain {
			if at.locator == nil {
				use(nil, false)
				return
			}
			frames = append(frames, *at.locator)
		}
		use(frames, true)
	}
	owners := map[*frame]scriptPlace{}
	for _, at := range chain {
		if at.parent != nil && (afresh || at.locator == nil) {
			owners[at] = at.parent.script
		}
	}
	if len(owners) == 0 {
		finish()
		return
	}
	r.ask(func(ctx context.Context) func() {
		found := map[*frame]*element.Locator{}
		for at, owner := range owners {
			if locator, err := r.locateFrame(ctx, owner, at.id); err == nil {
				found[at] = locator
			}
		}
		return func() {
			for at, locator := range found {
				at.locator = locator
			}
			finish()
		}
	})
}

func (r *Recorder) refreshFrames(f *frame) {
	r.withFrames(f, true, func([]element.Locator, bool) {})
}

func (r *Recorder) locateFrame(ctx context.Context, owner scriptPlace, id string) (*element.Locator, error) {
	var node struct{ BackendNodeID int }
	if err := r.client.call(ctx, owner.session, "DOM.getFrameOwner", params{"frameId": id}, &node); err != nil {
		return nil, err
	}
	var target element.Target
	const describe = "function () { return this.isConnected ? testwright.targetOf(this) : {} }"
	if err := r.callOnNode(ctx, owner, node.BackendNodeID, describe, &target); err != nil {
		return nil, err
	}
	if len(target.Locators) == 0 {
		return nil, errors.New("the frame has gone")
	}
	return &target.Locators[0], nil
}

// callOnNode calls a function in our script, with a node as its this.
func (r *Recorder) callOnNode(ctx context.Context, place scriptPlace, node int, function string, value any) error {
	var resolved struct{ Object struct{ ObjectID string } }
	err := r.client.call(ctx, place.session, "DOM.resolveNode", params{"backendNodeId": node, "executionContextId": place.context}, &resolved)
	if err != nil {
		return err
	}
	object := resolved.Object.ObjectID
	defer r.client.send(place.session, "Runtime.releaseObject", params{"objectId": object})
	var called struct{ Result struct{ Value any } }
	called.Result.Value = value
	return r.client.call(ctx, place.session, "Runtime.callFunctionOn",
		params{"objectId": object, "functionDeclaration": function, "returnByValue": true}, &called)
}
