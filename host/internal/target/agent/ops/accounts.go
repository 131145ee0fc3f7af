package ops

import (
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// account is a line of the passwd or group database. It is nil for one that does not exist.
type account []string

// The columns of an account. A group has the first two.
const (
	columnName  = 0
	columnID    = 2
	columnGecos = 4
	columnHome  = 5
	columnShell = 6
)

func (a account) column(i int) string {
	if i >= len(a) {
		return ""
	}
	return a[i]
}

func (a account) name() string { return a.column(columnName) }

func (a account) id() int {
	id, err := strconv.Atoi(a.column(columnID))
	if err != nil {
		return -1
	}
	return id
}

type accountQuery struct {
	database string
	column   int
	key      string
}

// accounts remembers look-ups until the batch ends or changes something, so that a new user is seen at once.
type accounts map[accountQuery]account

// accountFile is the text of a database, which nearly every task needs. It is read again only if it has changed.
type accountFile struct {
	path string

	mu    sync.Mutex
	stamp filestamp.Stamp
	text  string
}

var accountFiles = map[string]*accountFile{"passwd": {path: "/etc/passwd"}, "group": {path: "/etc/group"}}

func (f *accountFile) read() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := filestamp.Of(f.path)
	if !f.stamp.Unchanged(now) {
		text, err := os.ReadFile(f.path)
		if err != nil {
			return "" // The directory service decides.
		}
		f.stamp, f.text = now, string(text)
	}
	return f.text
}

func (c *batchRun) forgetAccounts() { c.accounts = nil }

func (c *batchRun) userByID(id int) account       { return c.account("passwd", columnID, strconv.Itoa(id)) }
func (c *batchRun) groupByID(id int) account      { return c.account("group", columnID, strconv.Itoa(id)) }
func (c *batchRun) userNamed(name string) account { return c.account("passwd", columnName, name) }

func (c *batchRun) account(database string, column int, key string) account {
	query := accountQuery{database, column, key}
	found, known := c.accounts[query]
	if known {
		return found
	}
	for line := range strings.Lines(accountFiles[database].read()) {
		if !strings.Contains(line, key) || line[0] == '#' {
			continue
		}
		if entry := account(strings.Split(strings.TrimSpace(line), ":")); entry.column(column) == key {
			found = entry
			break
		}
	}
	if found == nil && key != "" && key[0] != '-' {
		found = c.askDirectory(query)
	}
	if c.accounts == nil {
		c.accounts = accounts{}
	}
	c.accounts[query] = found
	return found
}

func (c *batchRun) ids(op *abi.IDs) *abi.Owner {
	return &abi.Owner{
		UID: c.idOf("passwd", op.User), GID: c.idOf("group", op.Group),
		SelfUID: os.Geteuid(), SelfGID: os.Getegid(), Umask: umask,
	}
}

// idOf takes a number as it is, since a file may belong to an id that has no name.
func (c *batchRun) idOf(database, name string) int {
	if name == "" {
		return -1
	}
	if id, err := strconv.ParseUint(name, 10, 32); err == nil {
		return int(id)
	}
	return c.account(database, columnName, name).id()
}
