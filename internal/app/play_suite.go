package app

// isSuite reports whether a file is a plain-language suite.
func (e Env) isSuite(string) bool { return false }

// suiteJobs returns a job for each test of a suite.
func (r *playRun) suiteJobs(string) ([]*playJob, error) { return nil, nil }
