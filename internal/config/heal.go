package config

import "time"

// Heal is the section of `testwright heal`.
type Heal struct {
	Shared
	MaxHealingAttempts int           `option:"max_healing_attempts,positive"`
	Reset              string        `option:"reset"`
	Timeout            time.Duration `option:"timeout,positive"`
}
