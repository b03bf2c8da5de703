package config

import "time"

// Play is the section of `testwright play` and play_test.
type Play struct {
	Shared
	SelfHealing        bool          `option:"self_healing"`
	MaxHealingAttempts int           `option:"max_healing_attempts,positive"`
	SaveAllAttempts    bool          `option:"save_all_attempts"`
	Frozen             bool          `option:"frozen"`
	BaseURL            string        `option:"base_url"`
	EnvFile            string        `option:"env,path"`
	Reset              string        `option:"reset"`
	Reporter           []string      `option:"reporter"`
	Headed             bool          `option:"headed"`
	Timeout            time.Duration `option:"timeout,positive"`
	Jobs               int           `option:"jobs,positive"`
	Shard              string        `option:"shard"`
	Out                string        `option:"out,path"`
}
