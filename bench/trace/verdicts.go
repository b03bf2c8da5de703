package main

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/testwright/testwright/internal/timeline"
)

// verdictFile is where each runner is told to write its JUnit report.
const verdictFile = "verdicts.xml"

type verdict struct {
	Name    string    `xml:"name,attr"`
	Failure *struct{} `xml:"failure"`
	Error   *struct{} `xml:"error"`
	Skipped *struct{} `xml:"skipped"`
}

// matches allows for the suite's name, which some runners put before the test's.
func (v verdict) matches(attempt timeline.Attempt) bool {
	status := timeline.Passed
	switch {
	case v.Failure != nil || v.Error != nil:
		status = timeline.Failed
	case v.Skipped != nil:
		status = timeline.Skipped
	}
	return status == attempt.Status && (v.Name == attempt.TestName || strings.HasSuffix(v.Name, " "+attempt.TestName))
}

func readVerdicts(path string) ([]verdict, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var verdicts []verdict
	for decoder := xml.NewDecoder(file); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return verdicts, nil
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			verdicts = append(verdicts, verdict{})
			err = decoder.DecodeElement(&verdicts[len(verdicts)-1], &start)
		}
		if err != nil {
			return nil, err
		}
	}
}
