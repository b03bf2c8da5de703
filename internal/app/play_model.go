package app

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/author"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/llm"
)

// playModel is the language model of one call of Play. Its methods take a nil receiver, which is no model.
type playModel struct {
	run    *playRun
	client *llm.Client
	// announce tells the user, before the first question, where the page's text is going.
	announce func()
}

func (r *playRun) openModel() (*playModel, error) {
	variable := func(name string) string {
		value, _ := r.lookupEnv(name)
		return value
	}
	o := llm.Options{Provider: r.Model.Provider, URL: r.Model.URL, Name: r.Model.Name, KeyVariable: r.Model.KeyVariable, Timeout: r.Model.Timeout}
	// A provider's usual key goes only to the provider, or where the variables that are set beside it say.
	usual, namedBy := llm.KeyVariable(o.Provider), "the model section"
	if o.Name == "" && o.Provider != "anthropic" && variable("OPENAI_MODEL") != "" {
		o.Name, namedBy = variable("OPENAI_MODEL"), "OPENAI_MODEL"
		if o.URL == "" && variable(usual) != "" {
			o.KeyVariable = cmp.Or(o.KeyVariable, usual)
		}
		o.URL = cmp.Or(o.URL, variable("OPENAI_API_URL"))
	}
	switch {
	case o.Name == "" && o.Provider+o.URL != "":
		return nil, diag.New("the model has no name").Hint("set model.name in testwright.yaml, or remove the model section")
	case o.Name == "":
		return nil, nil
	case o.URL == "":
		o.KeyVariable = cmp.Or(o.KeyVariable, usual)
	}
	o.Key = variable(o.KeyVariable)
	client, err := llm.New(o)
	if err != nil {
		return nil, err
	}
	return &playModel{run: r, client: client, announce: sync.OnceFunc(func() {
		r.notice(fmt.Sprintf("asking the model %s at %s, which %s names", o.Name, client.Host(), namedBy))
	})}, nil
}

func (r *playRun) notice(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Notice != nil {
		r.Notice(line)
	}
}

func (m *playModel) asker() author.Model {
	if m == nil {
		return nil
	}
	return func(ctx context.Context, instructions, question string) (string, error) {
		m.announce()
		return m.client.Ask(ctx, instructions, question)
	}
}

func (m *playModel) advisor(job *playJob) heal.Advisor {
	if m == nil {
		return nil
	}
	return author.Advisor(m.asker(), job.source.Flow(), m.run.lookupEnv, m.run.journal.Redact)
}

func (m *playModel) usage() *ModelUsage {
	if m == nil || m.client.Usage().Requests == 0 {
		return nil
	}
	return new(ModelUsage(m.client.Usage()))
}
