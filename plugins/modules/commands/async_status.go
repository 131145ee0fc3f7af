package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

type asyncStatusArgs struct {
	ID   string `json:"jid"`
	Mode string `json:"mode"`
	Dir  string `json:"_async_dir"`
}

var errNoJob = errors.New("could not find job")

func init() { module.Register("ansible.builtin.async_status", asyncStatus) }

func asyncStatus(c *module.Call, a asyncStatusArgs) (*module.Result, error) {
	if strings.Contains(a.ID, "/") {
		return nil, fmt.Errorf("%s is not a job's id: use the ansible_job_id of the task that started it", a.ID)
	}
	file := path.Join(a.Dir, a.ID)
	r := module.NewResult().Set("ansible_job_id", a.ID).Set("started", true).Set("finished", true)
	r.Set("stdout", "").Set("stderr", "")
	if a.Mode == "cleanup" {
		return eraseJob(c, r.Set("erased", file), file)
	}
	r.Set("results_file", file)
	data, err := c.ReadFile(file)
	if module.Is(err, abi.CodeNotFound) {
		return r, errNoJob
	} else if err != nil {
		return r, err
	}
	var status module.Object
	if err := json.Unmarshal(data, &status); err != nil {
		return r, fmt.Errorf("the job's status in %s cannot be read: %w", file, err)
	}
	for key, v := range status.All() {
		r.Set(key, v)
	}
	return r, nil
}

func eraseJob(c *module.Call, r *module.Result, file string) (*module.Result, error) {
	status, err := c.Stat(file)
	switch {
	case err != nil:
		return r, err
	case status.Type != abi.Regular:
		return r, errNoJob
	case !c.Check:
		err = c.Remove(file)
	}
	return r.Set("started", false).Set("finished", false), err
}
