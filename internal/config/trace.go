package config

import "time"

// Trace is the section of `testwright trace`.
type Trace struct {
	Shared
	Backends      []string      `option:"backend"`
	WaitFor       []string      `option:"wait_for"`
	WaitTimeout   time.Duration `option:"wait_timeout,positive"`
	Logs          []string      `option:"log,path"`
	Origins       []string      `option:"origin"`
	NoTraceparent bool          `option:"no_traceparent"`
	OTLPPort      int           `option:"otlp_port,positive"`
	NoOTLP        bool          `option:"no_otlp"`
	Forward       string        `option:"forward"`
	Report        string        `option:"report,path"`
	Shard         string        `option:"shard"`
}
