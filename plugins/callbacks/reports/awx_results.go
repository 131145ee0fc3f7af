package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

// hostEvent returns the name and the data of something that happened on one host, or no name.
func (r *reporter) hostEvent(e *abi.Event) (string, object) {
	data := object{}.text("host", e.Host)
	outcome := string(e.Status)
	switch {
	case e.Status == abi.StatusChanged:
		outcome = "ok"
	case e.Status == abi.StatusUnreachable && e.Type != abi.EventResult:
		outcome = "failed"
	}
	job := callback.Value(e.Result).Get("ansible_job_id")
	switch e.Type {
	case abi.EventHostStart:
		r.started[strings.Clone(e.Host)] = e.Time
		return "runner_on_start", data
	case abi.EventItem:
		return "runner_item_on_" + outcome, data.with("res", r.result(e))
	case abi.EventRetry:
		return "runner_retry", data.with("res", r.result(e))
	case abi.EventAsyncPoll:
		return "runner_on_async_poll", data.with("res", r.result(e)).with("jid", job)
	case abi.EventAsyncEnd:
		return "runner_on_async_" + outcome, data.with("res", r.result(e)).with("jid", job)
	case abi.EventResult:
		return "runner_on_" + outcome, r.ending(e, data)
	}
	return "", nil
}

func (r *reporter) ending(e *abi.Event, data object) object {
	began := cmp.Or(r.started[e.Host], e.Time)
	delete(r.started, e.Host)
	data = data.text("remote_addr", e.Host).text("start", timestamp(began)).text("end", timestamp(e.Time)).
		with("duration", callback.Value(inSeconds(e.Time-began))).with("event_loop", "null")
	if e.Status == abi.StatusFailed {
		data = data.flag("ignore_errors", e.Ignored)
	}
	if e.Status != abi.StatusSkipped {
		data = data.with("res", r.result(e))
	}
	return data
}

// result returns a result, unless it is too large. AWX reads from its key changed whether the host changed.
func (r *reporter) result(e *abi.Event) callback.Value {
	if len(e.Result) > r.options.Get("max_result_size").Int() {
		return "{}"
	}
	return handedOver(e).json()
}

// withoutEnvironment returns a result without the fact ansible_env, in its loop items too. Stored events can be read
// by more people than a job's credentials, and those are in the environment of localhost.
func withoutEnvironment(result callback.Value) callback.Value {
	if !result.IsObject() || !strings.Contains(string(result), `"ansible_env"`) {
		return result
	}
	var kept object
	for key, v := range result.Members() {
		switch {
		case key == "ansible_facts" && v.IsObject():
			var facts object
			for name, fact := range v.Members() {
				if name != "ansible_env" {
					facts = append(facts, object{}.with(name, fact)...)
				}
			}
			v = facts.json()
		case key == "results" && v.IsArray():
			var items []string
			for item := range v.Items() {
				items = append(items, string(withoutEnvironment(item)))
			}
			v = callback.Value("[" + strings.Join(items, ",") + "]")
		}
		kept = append(kept, object{}.with(key, v)...)
	}
	return kept.json()
}

var totals = []struct {
	name  string
	count func(abi.HostRecap) int
}{
	{"changed", func(h abi.HostRecap) int { return h.Changed }},
	{"dark", func(h abi.HostRecap) int { return h.Unreachable }},
	{"failures", func(h abi.HostRecap) int { return h.Failed }},
	{"ignored", func(h abi.HostRecap) int { return h.Ignored }},
	{"ok", func(h abi.HostRecap) int { return h.OK }},
	{"processed", func(abi.HostRecap) int { return 1 }},
	{"rescued", func(h abi.HostRecap) int { return h.Rescued }},
	{"skipped", func(h abi.HostRecap) int { return h.Skipped }},
}

func stats(recap *abi.Recap) object {
	var data object
	for _, total := range totals {
		var hosts object
		for _, h := range recap.Hosts {
			if n := total.count(h); n > 0 {
				hosts = append(hosts, object{}.with(h.Host, callback.Value(strconv.Itoa(n)))...)
			}
		}
		data = data.with(total.name, hosts.json())
	}
	return data.with("artifact_data", cmp.Or(callback.Value(recap.Artifacts), "{}"))
}
