package undo

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/recordfile"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// DefaultLimit is how many bytes of old content one run may keep.
const DefaultLimit = 4 << 30

// Options describe the run that a log is for.
type Options struct {
	Path    string
	Keyring *vault.Keyring
	// Limit bounds the old content, in bytes.
	Limit int64
	// Resume says that the run goes on from an earlier one, whose records then stay.
	Resume  bool
	Plays   []*playbook.Play
	Secrets *secrets.Set
}

// Log is the scheduler.Observer that writes an undo log. The run's pool must keep its ways.
type Log struct {
	Options
	// Earlier counts the runs that the file already held, and that undo will take back too.
	Earlier int

	file *recordfile.File
	// last is the highest number given out, and kept the bytes of old content.
	last, kept atomic.Int64
	// notified belongs to the batch's goroutine.
	notified map[notification]bool

	mu sync.Mutex
	// ways has the number of each way, by its JSON.
	ways map[string]int
}

// Open locks a log for a run. One that still has something to undo is added to, and any other is replaced.
func Open(o Options) (*Log, error) {
	h, err := open(o.Path, o.Keyring, true)
	if errors.Is(err, recordfile.ErrForeign) {
		return nil, diag.At(diag.Pos{}, err).WithHint("--undo-log never replaces another kind of file; name a new one")
	}
	if err != nil {
		return nil, err
	}
	l := &Log{Options: o, file: h.file, ways: map[string]int{}, notified: map[notification]bool{}}
	if h.hasWork() || o.Resume {
		l.Earlier = len(h.runs)
		l.last.Store(int64(h.last))
		l.file.Encrypt()
	} else {
		l.file.Discard()
	}
	if err := l.write(record{Run: time.Now().UTC().Format(time.RFC3339)}); err != nil {
		return nil, errors.Join(err, l.file.Close())
	}
	return l, nil
}

// Close frees the file. It reports a failure to write that no task has.
func (l *Log) Close() error { return cmp.Or(l.file.Sync(), l.file.Close()) }

func (l *Log) number() int { return int(l.last.Add(1)) }

func (l *Log) write(r record) error { return l.file.Append(marshal(r)) }

// note writes what no change has to wait for. If that fails, so does the next change of a file, and Close.
func (l *Log) note(r record) { _ = l.write(r) }

// wayOf returns the number of a target's way, which it records if it is new.
func (l *Log) wayOf(target *conn.Target) (int, error) {
	way := target.Way().Withholding(l.Secrets.Passwords())
	key, err := json.Marshal(way)
	if err != nil {
		return 0, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ways[string(key)] == 0 {
		l.ways[string(key)] = l.number()
		err = l.write(record{Way: &wayRecord{Number: l.ways[string(key)], Way: way}})
	}
	return l.ways[string(key)], err
}

// Observe implements scheduler.Observer.
func (l *Log) Observe(job *scheduler.Job) task.Observer {
	return &follower{log: l, request: &job.Request}
}

// Applied implements scheduler.Observer.
func (l *Log) Applied(job *scheduler.Job) {
	if !job.Result.Outcome.Succeeded() || !job.Result.Outcome.Changed() {
		return
	}
	for _, item := range job.Result.Items {
		for _, name := range item.Notify {
			n := notification{Host: job.Request.Host.Name, Play: playName(l.Plays, job.Play()), Name: value.Str(name.Raw)}
			if !l.notified[n] && !item.Flags.Check {
				l.notified[n] = true
				l.note(record{Notified: &n})
			}
		}
	}
}

// playName returns what tells a play from the others, even after the playbook has been edited.
func playName(plays []*playbook.Play, play *playbook.Play) string {
	nameOf := func(p *playbook.Play) string {
		if text, ok := value.Source(p.Own.Value("name")); ok {
			return text
		}
		return value.StrOrEmpty(p.Own.Value("name"))
	}
	name, namesakes := nameOf(play), 0
	for _, other := range plays[:max(slices.Index(plays, play), 0)] {
		if nameOf(other) == name {
			namesakes++
		}
	}
	if name != "" && namesakes == 0 {
		return name
	}
	return name + "#" + strconv.Itoa(namesakes+1)
}
