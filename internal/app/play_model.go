package app

import "github.com/testwright/testwright/internal/flow/heal"

// playModel is the language model of one call of Play. Its methods take a nil receiver, which is no model.
type playModel struct{}

func (r *playRun) openModel() (*playModel, error) { return nil, nil }

func (m *playModel) advisor(*playJob) heal.Advisor { return nil }

func (m *playModel) usage() *ModelUsage { return nil }
