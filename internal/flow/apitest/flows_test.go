package apitest_test

import (
	"github.com/testwright/testwright/internal/flow"
)

// Short ways to write flows.

func test(steps ...flow.Step) *flow.Flow {
	return &flow.Flow{Name: "A test", Source: "a.yaml", Origins: []flow.Origin{{Variable: "BASE_URL"}}, Steps: steps}
}

func send(r flow.Request, checks ...flow.Check) flow.Step {
	return flow.Step{Action: flow.Action{Kind: flow.Send, Request: &r}, Checks: checks}
}

func get(path flow.Text, checks ...flow.Check) flow.Step {
	return send(flow.Request{Method: "GET", URL: flow.URL{Path: path}}, checks...)
}

func post(path flow.Text, body flow.Value, checks ...flow.Check) flow.Step {
	return send(flow.Request{Method: "POST", URL: flow.URL{Path: path}, JSON: &body}, checks...)
}

func then(checks ...flow.Check) flow.Step { return flow.Step{Checks: checks} }

func keeping(step flow.Step, captures ...flow.Capture) flow.Step {
	step.Captures = captures
	return step
}

func fromField(variable string, path ...string) flow.Capture {
	return flow.Capture{Variable: variable, From: flow.FromField, Field: path}
}

func answer(r flow.ResponseCheck) flow.Check { return flow.Check{Kind: flow.Response, Response: &r} }

func earlier(match flow.RequestMatch, c flow.Check) flow.Check {
	r := *c.Response
	r.Match = &match
	return flow.Check{Kind: flow.Response, Earlier: true, Response: &r}
}

func status(code int) flow.Check { return answer(flow.ResponseCheck{Status: code}) }

func field(name string, op flow.Op, value flow.Value) flow.Check {
	return answer(flow.ResponseCheck{Fields: []flow.FieldCheck{{Path: flow.FieldPath{name}, Expect: flow.Expect{Op: op, Value: value}}}})
}

func object(members ...flow.Value) flow.Object {
	var o flow.Object
	for i := 0; i < len(members); i += 2 {
		value := members[i+1]
		if text, ok := value.(string); ok {
			value = flow.Text(text)
		}
		o = append(o, flow.Field{Name: members[i].(string), Value: value})
	}
	return o
}

func variable(name string) flow.Text { return flow.Ref(flow.Var, name) }

func secret(name string) flow.Text { return flow.Ref(flow.Env, name) }
