package main

import (
	"path"
	"strconv"
	"strings"
	"unsafe"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// survey lets a collector read as if it had the target to itself, while all collectors share a few round trips.
//
// A question that has no answer yet is queued, and looks for now as if the thing were absent. After each round trip
// the collectors that queued something run again from the start. So a collector only reads and reports, and it needs
// one round trip for each step of "this answer tells me what to ask next".
type survey struct {
	setupArgs
	batch   batch
	answers map[question]answer
	// round counts the round trips made.
	round int
	// waiting says that the running collector asked something that has no answer yet.
	waiting bool
	// found is what that collector has found so far.
	found *findings
	// failure is set if the target cannot describe itself, without which facts would be made up.
	failure error
}

// batch is the part of module.Batch that a survey uses.
type batch interface {
	Try(abi.Op) *abi.Reply
	Len() int
	Send() error
}

// usualQuestions is about how many all collectors ask of a small machine.
const usualQuestions = 256

type question struct{ kind, subject string }

type answer struct {
	*abi.Reply
	// round is the one in which it was asked for.
	round int
}

// unanswered stands in for a reply that has not come yet.
var unanswered = &abi.Reply{Error: &abi.Error{Code: abi.CodeSkipped}}

var absent = &abi.File{Type: abi.Absent}

// findings is what one collector found.
type findings struct {
	facts    module.Object
	warnings []string
}

// set records a fact, by its name without the ansible_ prefix.
func (f *findings) set(name string, v any) { f.facts.Set("ansible_"+name, v) }

func (f *findings) warn(text string) { f.warnings = append(f.warnings, text) }

// collector finds one group of facts.
type collector func(*survey, *findings)

// gather runs collectors until each has all its answers.
func gather(batch batch, a setupArgs, collectors []collector) ([]*findings, error) {
	s := &survey{setupArgs: a, batch: batch, answers: make(map[question]answer, usualQuestions)}
	done := make([]*findings, len(collectors))
	for ; ; s.round++ {
		for i, collect := range collectors {
			if done[i] != nil {
				continue
			}
			s.found, s.waiting = new(findings), false
			if collect(s, s.found); !s.waiting {
				done[i] = s.found
			}
		}
		if s.batch.Len() == 0 || s.failure != nil {
			return done, s.failure
		}
		if err := s.batch.Send(); err != nil {
			return nil, err
		}
	}
}

func (s *survey) ask(q question, op func() abi.Op) *abi.Reply {
	known, asked := s.answers[q]
	if asked && known.round < s.round {
		return known.Reply
	}
	if !asked {
		s.answers[q] = answer{s.batch.Try(op()), s.round}
	}
	s.waiting = true
	return unanswered
}

func (s *survey) readReply(file string) *abi.Reply {
	return s.ask(question{"read", file}, func() abi.Op { return abi.Op{Read: &abi.Read{Path: file}} })
}

// read returns a file's text without the space around it, and whether it could be read.
func (s *survey) read(file string) (string, bool) {
	reply := s.readReply(file)
	// Nothing writes to a reply, and collectors read the same files again in each round.
	return strings.TrimSpace(unsafe.String(unsafe.SliceData(reply.Data), len(reply.Data))), reply.Error == nil
}

// text is read for a file whose absence means the same as emptiness.
func (s *survey) text(file string) string {
	text, _ := s.read(file)
	return text
}

// textOrNull is text for a fact that is null when there is nothing to say.
func (s *survey) textOrNull(file string) any { return orNull(s.text(file)) }

// stat describes a path, following links. It never returns nil.
func (s *survey) stat(file string) *abi.File {
	reply := s.ask(question{"stat", file}, func() abi.Op { return abi.Op{Stat: &abi.Stat{Path: file, Follow: true}} })
	if reply.File == nil {
		return absent
	}
	return reply.File
}

func (s *survey) exists(file string) bool { return s.stat(file).Type != abi.Absent }

// realName returns the last part of the path that a link leads to, or "" if it leads nowhere.
func (s *survey) realName(link string) string {
	switch file := s.stat(link); {
	case file.Type == abi.Absent:
		return ""
	case file.Real != "":
		return path.Base(file.Real)
	}
	return path.Base(link)
}

func (s *survey) glob(pattern string) []string {
	return s.ask(question{"glob", pattern}, func() abi.Op { return abi.Op{Glob: &abi.Glob{Pattern: pattern}} }).Paths
}

// which returns the path of the first of these programs that the target has, or "".
func (s *survey) which(names ...string) string {
	reply := s.ask(question{"which", strings.Join(names, " ")}, func() abi.Op { return abi.Op{Which: &abi.Which{Names: names}} })
	for _, found := range reply.Paths {
		if found != "" {
			return found
		}
	}
	return ""
}

// output runs a program in the C locale, if the target has it. It returns what that printed, and whether all went well.
func (s *survey) output(program string, args ...string) (string, bool) {
	if !path.IsAbs(program) {
		if program = s.which(program); program == "" {
			return "", false
		}
	}
	argv := append([]string{program}, args...)
	reply := s.ask(question{"output", strings.Join(argv, " ")}, func() abi.Op {
		return abi.Op{Exec: &abi.Exec{Argv: argv, Env: map[string]string{"LC_ALL": "C"}, TimeoutMS: s.timeoutMS()}}
	})
	if module.Is(reply.Error, abi.CodeTimeout) {
		s.found.warn(program + " did not answer within gather_timeout, so the facts that it gives are missing")
	}
	if reply.Error != nil || reply.Exit.Code != 0 {
		return "", false
	}
	return string(reply.Exit.Stdout), true
}

func (s *survey) timeoutMS() int64 { return s.Timeout * 1000 }

// system describes the target and the acting user. It never returns nil.
func (s *survey) system(what abi.System) *abi.SystemInfo {
	subject := strconv.FormatBool(what.FQDN) + strconv.FormatBool(what.Network)
	reply := s.ask(question{"system", subject}, func() abi.Op { return abi.Op{System: &what} })
	if reply.Error != nil && reply != unanswered {
		s.failure = reply.Error
	}
	if reply.System == nil {
		return new(abi.SystemInfo)
	}
	return reply.System
}
