// Package journal records a run in a file, and tells a resumed run what each host has done.
//
// A resumed run walks its plays again from the top. Where a host's Track has a finished Step, the recorder takes the
// outcome from there in place of running the task, and so arrives at the same variables, includes and pending handlers.
// Records name tasks by the ids of an outline, which stay the same when the playbook is edited.
// docs/journal.md has the format.
package journal

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/format/recordfile"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Options describe the run that a journal is for.
type Options struct {
	Path string
	// Resume continues the recorded run. Otherwise the file must be missing, empty, or the journal of a complete run.
	Resume  bool
	Keyring *vault.Keyring
	// Base is the first playbook's folder.
	Base    string
	Plays   []*playbook.Play
	Include Include
	// Flags holds the flags and settings that a resumed run must share, by the names that users know them by.
	Flags map[string]string
	// Secrets are kept for a resumed run, except the passwords, which are kept out of the file.
	Secrets *secrets.Set
	Warn    diag.Warn
}

// CheckFlag is the one of Flags that may not change even if nothing has been done yet.
const CheckFlag = "--check"

// Journal is an open journal. The methods that write a start or an item, and those that encode, are safe for
// concurrent use. The others belong to one goroutine.
type Journal struct {
	Options
	*history
	sharing
	file *recordfile.File
	// tags has the function that gives each password its tag.
	tags sync.Map
	// sources has a *source for each path that a task used.
	sources sync.Map
	// kept counts the secrets that need no record.
	kept    int
	keeping sync.Mutex

	sites  map[site]*Entry
	lastID int
	// stopPlay is the index of the play in which the run stopped, and lastSteps has each play's latest record.
	stopPlay  int
	lastSteps map[int]int
	warnings  []diag.Warning
}

// Open locks a journal for a run. It refuses to resume if anything has changed that the finished steps rest on.
func Open(o Options) (*Journal, error) {
	var records [][]byte
	f, err := format.Open(o.Path, o.Keyring, !o.Resume, collect(&records))
	if err != nil {
		return nil, keepFile(err, o.Resume)
	}
	f.Encrypt()
	j := &Journal{Options: o, file: f, sites: map[site]*Entry{}}
	if j.history, err = readHistory(records); err == nil && o.Resume {
		err = j.resume()
	} else if err == nil {
		err = j.begin()
	}
	if err != nil {
		_ = f.Close()
		if _, several := errors.AsType[diag.List](err); !several {
			err = diag.At(diag.In(o.Path), err)
		}
		return nil, err
	}
	j.kept = len(j.Secrets.Added())
	return j, nil
}

func keepFile(err error, resume bool) error {
	if problem := diag.At(diag.Pos{}, err); !resume && errors.Is(err, recordfile.ErrForeign) {
		return problem.WithHint("--journal replaces only the journal of a complete run; name another file")
	}
	return err
}

func (j *Journal) begin() error {
	if len(j.runs) > 0 && !j.complete {
		return diag.Errorf(diag.Pos{}, "this is the journal of a run that is not complete").
			WithHint("continue it with --resume, or remove it to start anew")
	}
	j.file.Discard()
	j.history, _ = readHistory(nil)
	j.salt = rand.Text()
	j.hold(record{Run: &runRecord{Salt: j.salt, Time: now(), Flags: j.Flags}})
	j.adopt(&unit{Entries: j.outlinePlays(j.Plays)})
	return j.file.Append()
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }

func (j *Journal) resume() error {
	if len(j.runs) == 0 {
		return diag.Errorf(diag.Pos{}, "this journal ends before its run begins, so there is nothing to resume").
			WithHint("start the run with --journal")
	}
	for id := range j.entries {
		j.lastID = max(j.lastID, id)
	}
	r := j.newReview(j.Include)
	for _, name := range slices.Sorted(maps.Keys(j.flags)) {
		if was, is := j.flags[name], j.Flags[name]; was != is && (len(r.delicate) > 0 || name == CheckFlag) {
			r.refuse(diag.In(j.Path), "%s was %s in the recorded run, and is %s now", name, cmp.Or(was, "not set"), cmp.Or(is, "not set"))
		}
	}
	r.compare(cmp.Or(j.units[unitName{}], &unit{}), j.outlinePlays(j.Plays))
	r.checkSources()
	if r.checkRaces(); r.problems != nil {
		return r.problems
	}
	if j.stopPlay = -1; len(r.stop) > 0 {
		j.stopPlay = r.stop[0]
	}
	j.hold(record{Run: &runRecord{Time: now(), Flags: j.Flags}})
	for _, u := range r.fresh {
		j.adopt(u)
	}
	for _, stored := range j.secrets {
		if text, ok := j.Decode(stored, nil).(string); ok {
			j.Secrets.Add(text)
		}
	}
	for _, warning := range j.warnings {
		j.Warn(warning)
	}
	return nil
}

func marshal(r record) []byte {
	text, _ := json.Marshal(r) // a record holds only texts, numbers and valid JSON
	return text
}

func (j *Journal) hold(r record) { j.file.Hold(marshal(r)) }

// write appends a record, after the secrets that have become known, so that no value is there without them.
func (j *Journal) write(r record) error {
	j.keeping.Lock()
	added := j.Secrets.Added()
	for _, text := range added[j.kept:] {
		if !j.IsPassword(text) {
			j.hold(record{Secret: j.Encode(text)})
		}
	}
	j.kept = len(added)
	j.keeping.Unlock()
	return j.file.Append(marshal(r))
}

// Start records that an item is about to run, and returns once that is on the disk.
func (j *Journal) Start(at Place, key string, once bool) error {
	if err := j.write(record{Start: &Item{Place: at, Key: key, Once: once}}); err != nil {
		return err
	}
	return j.file.Sync()
}

// Item records an item's outcome.
func (j *Journal) Item(item *Item) error { return j.write(record{Item: item}) }

// Step records that a step has ended, and its effects count.
func (j *Journal) Step(s *Step) error { return j.write(record{Step: s}) }

// Done records that a host has come to the end of a play.
func (j *Journal) Done(host string, play int) error {
	return j.write(record{Done: &Place{Host: host, Play: play}})
}

// Cleared records that a play has forgiven a host's failure.
func (j *Journal) Cleared(host string, play int) error {
	return j.write(record{Cleared: &Place{Host: host, Play: play}})
}

// Finished counts the steps that a resumed run does not repeat.
func (j *Journal) Finished() (steps int) {
	for _, t := range j.tracks {
		steps += len(t.Steps)
	}
	return steps
}

// Close ends the run's record, and frees the file. complete says that nothing is left to resume.
func (j *Journal) Close(complete bool) (err error) {
	if written, _ := j.file.State(); written > 0 || complete && !j.complete {
		if err = j.write(record{End: &endRecord{Complete: complete}}); err == nil {
			err = j.file.Sync()
		}
	}
	return cmp.Or(err, j.file.Close())
}
