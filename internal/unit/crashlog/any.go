package crashlog

// Find returns the Python tracebacks in a text or, if it has none, its V8 stack traces. The last one is first.
func Find(text string) []Crash {
	crashes, err := Parse("", text)
	if err != nil {
		crashes, _ = ParseV8("", text) // an error says only that there is none
	}
	return crashes
}
