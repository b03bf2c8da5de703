package app

import "github.com/testwright/testwright/internal/flow/heal"

func (r *playRun) takeRecorderJSON(job *playJob) error {
	imported, err := r.readRecorderJSON(job.path)
	if err != nil {
		return err
	}
	job.source, job.secrets = heal.FromImport(imported.Flow), imported.Secrets
	r.warn(imported.Warnings...)
	return nil
}

// lookupEnvFor falls back on what a job's file has typed.
func (r *playRun) lookupEnvFor(job *playJob) func(string) (string, bool) {
	return func(name string) (string, bool) {
		if value, found := r.lookupEnv(name); found {
			return value, true
		}
		value, found := job.secrets[name]
		return value, found
	}
}
