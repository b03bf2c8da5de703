package jstest

import (
	"slices"

	"github.com/testwright/testwright/internal/flow"
)

// SplitSignIn returns the login that a flow begins with, or nil, and the flow without it.
func SplitSignIn(f *flow.Flow) (login, rest *flow.Flow) {
	n := slices.IndexFunc(f.Steps, func(step flow.Step) bool { return !step.SignIn })
	if n <= 0 {
		return nil, f
	}
	login, rest = new(*f), new(*f)
	login.Steps, login.Console, rest.Steps = f.Steps[:n], nil, f.Steps[n:]
	return login, rest
}

// ApartAs is Apart for what is printed of another flow, such as the login.
func (f *File) ApartAs(other *flow.Flow, depth int, write func()) string {
	own := f.Flow
	f.Flow = other
	defer func() { f.Flow = own }()
	return f.Apart(depth, write)
}
