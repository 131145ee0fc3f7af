// Package cron holds the module that manages jobs and variables in crontabs.
package cron

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// safeInName are the characters of the file names that every cron reads.
const safeInName = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

type args struct {
	Name         string  `json:"name"`
	State        string  `json:"state"`
	Job          *string `json:"job"`
	User         string  `json:"user"`
	CronFile     string  `json:"cron_file"`
	Backup       bool    `json:"backup"`
	Disabled     bool    `json:"disabled"`
	Env          bool    `json:"env"`
	InsertAfter  string  `json:"insertafter"`
	InsertBefore string  `json:"insertbefore"`
	SpecialTime  string  `json:"special_time"`
	Minute       string  `json:"minute"`
	Hour         string  `json:"hour"`
	Day          string  `json:"day"`
	Month        string  `json:"month"`
	Weekday      string  `json:"weekday"`
}

func init() { module.Register("ansible.builtin.cron", run) }

func run(c *module.Call, a args) (*module.Result, error) {
	r := module.NewResult()
	if err := a.check(r); err != nil {
		return nil, err
	}
	var crontab store = &userStore{call: c, user: a.User}
	if a.CronFile != "" {
		crontab = newFileStore(c, a.CronFile)
		r.Set("cron_file", a.CronFile)
	}
	before, err := crontab.read()
	if err != nil {
		return nil, err
	}
	old := parseTable(before)
	edited, err := a.edit(old)
	if err != nil {
		return nil, err
	}
	// cron passes over a last line that has no end.
	r.Changed = !slices.Equal(old, edited) || before != "" && !strings.HasSuffix(before, "\n")
	after := edited.String()
	if r.Changed && a.CronFile != "" && strings.TrimSpace(after) == "" {
		after = ""
		r.Set("state", a.State)
	}
	r.Set("jobs", edited.jobs()).Set("envs", edited.variables())
	if r.Changed && c.Diff {
		r.Diffs = []module.Diff{{Before: before, After: after, BeforeHeader: crontab.title(), AfterHeader: crontab.title()}}
	}
	if !r.Changed || c.Check {
		return r, nil
	}
	if a.Backup {
		err = backUp(c, r, before)
	}
	if err == nil {
		err = crontab.write(after)
	}
	r.Changed = err == nil
	return r, err
}

func (a *args) schedule() string {
	return strings.Join([]string{a.Minute, a.Hour, a.Day, a.Month, a.Weekday}, " ")
}

func (a *args) check(r *module.Result) error {
	present := a.State == "present"
	switch {
	case a.CronFile != "" && newFileStore(nil, a.CronFile).path == "/etc/crontab":
		return errors.New("/etc/crontab belongs to the system: name a file of your own in cron_file")
	case strings.ContainsAny(a.Name+a.User+a.schedule(), "\r\n"):
		return errors.New("name, user and the times cannot hold a line break")
	case a.SpecialTime != "" && a.schedule() != "* * * * *":
		return errors.New("special_time cannot be used with minute, hour, day, month or weekday")
	case present && a.CronFile != "" && a.User == "" && !a.Env:
		return errors.New("a job in cron_file needs user")
	case present && a.Job == nil:
		return errors.New("job is required, unless state is absent")
	case present && !a.Env && a.InsertAfter+a.InsertBefore != "":
		return errors.New("insertafter and insertbefore need env")
	case a.Env && strings.Contains(a.Name, " "):
		return fmt.Errorf("%q cannot be the name of a variable", a.Name)
	}
	if name := path.Base(a.CronFile); a.CronFile != "" && strings.Trim(name, safeInName) != "" {
		r.Warn("cron may pass over %s, whose name has more than letters, digits, _ and -", name)
	}
	if present && strings.ContainsAny(strings.Trim(*a.Job, "\r\n"), "\r\n") {
		r.Warn("the job has a line break, and cron reads each line as an entry of its own")
	}
	return nil
}

func (a *args) edit(t table) (table, error) {
	switch {
	case a.Env && a.State == "absent":
		return slices.DeleteFunc(slices.Clone(t), sets(a.Name)), nil
	case a.Env:
		return t.withVariable(a.Name, *a.Job, a.InsertBefore, a.InsertAfter)
	case a.State == "absent":
		edited, _ := t.replaceJob(a.Name)
		return edited, nil
	}
	line := a.schedule()
	if a.SpecialTime != "" {
		line = "@" + a.SpecialTime
	}
	if a.Disabled {
		line = "#" + line
	}
	if a.CronFile != "" {
		line += " " + a.User
	}
	return t.withJob(a.Name, line+" "+strings.Trim(*a.Job, "\r\n")), nil
}

func backUp(c *module.Call, r *module.Result, text string) error {
	reply, err := c.Do(abi.Op{Temp: &abi.Temp{Prefix: "crontab"}})
	if err != nil {
		return err
	}
	r.Set("backup_file", reply.Path)
	return c.WriteFile(reply.Path, []byte(text), abi.Attrs{})
}
