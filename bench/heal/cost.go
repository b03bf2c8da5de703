package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/testkit"
)

const pairs = 5

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// cost times a passing test with and without healing, in turns, and the matcher on a large page.
func (b bench) cost() error {
	healthy, err := b.learnBoard()
	if err != nil {
		return err
	}
	example, err := testkit.RunExample()
	if err != nil {
		return err
	}
	defer example.Stop()
	timed := func(args ...string) float64 {
		err = errors.Join(err, testkit.ResetExample(example.URL))
		test, failure := healthy[0].play(example.URL, args...)
		if err = errors.Join(err, failure); test.Failure != nil {
			err = errors.New(test.Failure.Message)
		}
		return test.DurationMS
	}
	var ratios, frozen []float64
	for range pairs {
		ratios = append(ratios, timed("--self-healing")/timed())
		frozen = append(frozen, timed("--self-healing", "--frozen")/timed("--frozen"))
	}
	fmt.Printf("With nothing to heal, --self-healing takes %.2f of a plain run's time, and %.2f with --frozen (medians of %d pairs).\n",
		median(ratios), median(frozen), pairs)
	fmt.Printf("Matching on a page of 5,000 elements takes %.0f ms.\n", matchingTime())
	return err
}

// matchingTime is in milliseconds. No row can be ruled out beforehand, so every element is scored.
func matchingTime() float64 {
	page := make([]element.Fingerprint, 5000)
	for i := range page {
		row := i / 5
		page[i] = element.Fingerprint{
			Tag: "a", Role: "link", Name: fmt.Sprintf("Product %d, part %d", row, i%5), Href: fmt.Sprintf("/products/%d/parts/%d", row, i%5),
			Classes: []string{"cell-link", fmt.Sprintf("column-%d", i%5)}, Near: "In stock. Ships in three days. Add to the cart.",
			XPath: fmt.Sprintf("/html[1]/body[1]/table[1]/tr[%d]/td[%d]/a[1]", row+1, i%5+1), Box: element.Box{X: i % 5 * 200, Y: row * 30, Width: 150, Height: 20},
		}
	}
	memory := choose.Remember(page[2500], page)
	var times []float64
	for range pairs {
		began := time.Now()
		choose.Choose(choose.Question{Memory: &memory}, page)
		times = append(times, time.Since(began).Seconds()*1000)
	}
	return median(times)
}
