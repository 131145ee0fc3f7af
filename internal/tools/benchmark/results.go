package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
)

// sample is one run. Processor and PeakMB are of the controller: the seconds that its processes computed, and the most
// memory that any one of them had resident. JournalMB is the size of the run's journal, if it wrote one.
type sample struct{ Seconds, Processor, PeakMB, JournalMB float64 }

// row names a workload, for the targets and for people.
type row struct{ ID, Title string }

type series struct {
	row
	Samples map[engine][]sample
}

// results are the measurements so far. With a path, they are saved after each one.
type results struct {
	Version int
	Rows    []*series
	path    string
}

const resultsVersion = 1

func loadResults(path string) (*results, error) {
	r := &results{Version: resultsVersion, path: path}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	r.Version = 0
	if json.Unmarshal(data, r) != nil || r.Version != resultsVersion || slices.Contains(r.Rows, nil) {
		return nil, fmt.Errorf("%s does not hold results of this command", path)
	}
	return r, nil
}

func (r *results) find(id string) *series {
	if i := slices.IndexFunc(r.Rows, func(s *series) bool { return s.ID == id }); i >= 0 {
		return r.Rows[i]
	}
	return &series{}
}

// add stores a sample. An engine's first turn replaces its earlier samples, and a row of another size everyone's.
func (r *results) add(to row, e engine, turn int, s sample) error {
	found := r.find(to.ID)
	if found.ID == "" {
		r.Rows = append(r.Rows, found)
	}
	if found.row != to || found.Samples == nil {
		*found = series{to, map[engine][]sample{}}
	}
	found.Samples[e] = append(found.Samples[e][:turn], s)
	if r.path == "" {
		return nil
	}
	data, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(r.path, data, 0o644)
}

// summary is of one engine's samples in one row. Without samples its figures are NaN, as is all that is made of them.
type summary struct {
	runs                                   int
	median, least, most, processor, peakMB float64
	journalMB                              float64
}

func (r *results) summary(id string, e engine) summary {
	samples := r.find(id).Samples[e]
	if len(samples) == 0 {
		return summary{median: math.NaN(), processor: math.NaN(), peakMB: math.NaN(), journalMB: math.NaN()}
	}
	var seconds, processor, peaks []float64
	for _, s := range samples {
		seconds, processor, peaks = append(seconds, s.Seconds), append(processor, s.Processor), append(peaks, s.PeakMB)
	}
	return summary{len(samples), median(seconds), slices.Min(seconds), slices.Max(seconds), median(processor), slices.Max(peaks), samples[0].JournalMB}
}

func (r *results) median(id string, e engine) float64 { return r.summary(id, e).median }

func median(figures []float64) float64 {
	slices.Sort(figures)
	return (figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2
}
