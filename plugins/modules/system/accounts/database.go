// Package accounts holds the modules that manage users and groups.
package accounts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// A record is a line of passwd, shadow or group. One that was not found is nil.
type record []string

// The places of the fields.
const (
	fieldName     = 0
	fieldPassword = 1
	fieldID       = 2

	fieldMembers = 3 // of group

	fieldGroup   = 3 // of passwd
	fieldComment = 4
	fieldHome    = 5
	fieldShell   = 6

	fieldMinDays      = 3 // of shadow
	fieldMaxDays      = 4
	fieldWarnDays     = 5
	fieldInactiveDays = 6
	fieldExpiry       = 7
)

func (r record) text(field int) string {
	if field >= len(r) {
		return ""
	}
	return r[field]
}

// number returns -1 for an empty field, which is also how the tools are told to empty one.
func (r record) number(field int) int {
	n, err := strconv.Atoi(r.text(field))
	if err != nil {
		return -1
	}
	return n
}

func (r record) hasMember(name string) bool {
	return slices.Contains(strings.Split(r.text(fieldMembers), ","), name)
}

func parseRecords(data []byte) (records []record) {
	for line := range strings.Lines(string(data)) {
		if strings.Contains(line, ":") && !strings.HasPrefix(line, "#") {
			records = append(records, strings.Split(strings.TrimSuffix(line, "\n"), ":"))
		}
	}
	return records
}

// A query asks one of the target's databases, through its name service if that can be had, or else its file.
type query struct {
	call          *module.Call
	database, key string
	answer        *abi.Reply
}

// ask adds a query to a batch. An empty key asks for all records, and local for those of the file alone.
func ask(c *module.Call, b *module.Batch, database, key string, local bool) *query {
	q := &query{call: c, database: database, key: key}
	switch {
	case local:
		q.answer = b.Try(abi.Op{Read: &abi.Read{Path: "/etc/" + database}})
	case key == "":
		q.answer = b.Try(abi.Op{Exec: &abi.Exec{Argv: []string{"getent", database}}})
	default:
		q.answer = b.Try(abi.Op{Exec: &abi.Exec{Argv: []string{"getent", database, key}}})
	}
	return q
}

// records returns the answer, once the batch is sent. A number as key stands for an id.
func (q *query) records() ([]record, error) {
	const noSuchKey = 2
	exit, data := q.answer.Exit, q.answer.Data
	switch {
	case exit != nil && (exit.Code == 0 || exit.Code == noSuchKey):
		return parseRecords(exit.Stdout), nil
	case exit != nil || q.answer.Error != nil:
		var err error
		if data, err = q.call.ReadFile("/etc/" + q.database); err != nil && q.database != "shadow" {
			return nil, fmt.Errorf("cannot read /etc/%s: %w", q.database, err)
		}
	}
	return slices.DeleteFunc(parseRecords(data), func(r record) bool {
		return q.key != "" && r.text(fieldName) != q.key && (q.database == "shadow" || r.text(fieldID) != q.key)
	}), nil
}

func (q *query) first() (record, error) {
	records, err := q.records()
	if len(records) == 0 {
		return nil, err
	}
	return records[0], nil
}

// named is first for a key that is a name even if it looks like a number.
func (q *query) named() (record, error) {
	r, err := q.first()
	if _, notNumber := strconv.Atoi(q.key); notNumber != nil || r == nil || r.text(fieldName) == q.key {
		return r, err
	}
	b := q.call.Batch()
	file := ask(q.call, b, q.database, q.key, true)
	if err := b.Send(); err != nil {
		return nil, err
	}
	records, err := file.records()
	if i := slices.IndexFunc(records, func(r record) bool { return r.text(fieldName) == q.key }); i >= 0 {
		return records[i], nil
	}
	return nil, err
}

// checkName refuses what would be taken for an option, or would break a line of the databases.
func checkName(kind, name string) error {
	if name == "" || strings.HasPrefix(name, "-") || strings.ContainsAny(name, ":\n") {
		return fmt.Errorf("%q cannot be the name of a %s", name, kind)
	}
	return nil
}
