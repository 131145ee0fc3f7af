package callback

import (
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// decodeEvent reads its object in one pass, since it runs for every event and the object may be large.
func decodeEvent(object Value) *abi.Event {
	e := new(abi.Event)
	for key, v := range object.Members() {
		switch key {
		case "type":
			e.Type = abi.EventType(v.Text())
		case "time":
			e.Time = int64(v.Int())
		case "run":
			e.Run = decodeRun(v)
		case "play":
			e.Play = decodePlay(v)
		case "task":
			e.Task = decodeTask(v)
		case "task_id":
			e.TaskID = v.Int()
		case "host":
			e.Host = v.Text()
		case "delegate":
			e.Delegate = v.Text()
		case "hosts":
			e.Hosts = texts(v)
		case "path":
			e.Path = v.Text()
		case "label":
			e.Label = new(v.Text())
		case "status":
			e.Status = abi.Status(v.Text())
		case "ignored":
			e.Ignored = v.Bool()
		case "looped":
			e.Looped = v.Bool()
		case "show":
			e.Show = v.Bool()
		case "result":
			e.Result = []byte(v)
		case "diff":
			e.Diff = v.Text()
		case "left":
			e.Left = v.Int()
		case "message":
			e.Message = v.Text()
		case "stream":
			e.Stream = v.Int()
		case "recap":
			e.Recap = decodeRecap(v)
		}
	}
	return e
}

func decodeRun(v Value) *abi.Run {
	return &abi.Run{
		Plugin:    v.Get("plugin").Text(),
		Options:   []byte(v.Get("options")),
		Verbosity: v.Get("verbosity").Int(),
		Check:     v.Get("check").Bool(),
		Diff:      v.Get("diff").Bool(),
		Color:     v.Get("color").Bool(),
		Columns:   v.Get("columns").Int(),
		Zone:      v.Get("zone").Int(),
		ID:        v.Get("id").Text(),
		Tags:      texts(v.Get("tags")),
		SkipTags:  texts(v.Get("skip_tags")),
		Limit:     v.Get("limit").Text(),
	}
}

func decodePlay(v Value) *abi.Play {
	return &abi.Play{
		ID:       v.Get("id").Int(),
		Name:     v.Get("name").Text(),
		Pattern:  v.Get("pattern").Text(),
		Path:     v.Get("path").Text(),
		Check:    v.Get("check").Bool(),
		Lockstep: v.Get("lockstep").Bool(),
	}
}

func decodeTask(v Value) *abi.Task {
	v = Value(strings.Clone(string(v))) // a task is kept, and must not keep the whole input alive
	return &abi.Task{
		Name:    v.Get("name").Text(),
		Action:  v.Get("action").Text(),
		Module:  v.Get("module").Text(),
		Role:    v.Get("role").Text(),
		Path:    v.Get("path").Text(),
		Handler: v.Get("handler").Bool(),
		Check:   v.Get("check").Bool(),
		NoLog:   v.Get("no_log").Bool(),
		Tags:    texts(v.Get("tags")),
	}
}

func decodeRecap(object Value) *abi.Recap {
	recap := &abi.Recap{NeverStarted: texts(object.Get("never_started")), Custom: []byte(object.Get("custom"))}
	recap.Artifacts = []byte(object.Get("artifacts"))
	for v := range object.Get("hosts").Items() {
		recap.Hosts = append(recap.Hosts, abi.HostRecap{
			Host:        v.Get("host").Text(),
			OK:          v.Get("ok").Int(),
			Changed:     v.Get("changed").Int(),
			Unreachable: v.Get("unreachable").Int(),
			Failed:      v.Get("failed").Int(),
			Skipped:     v.Get("skipped").Int(),
			Rescued:     v.Get("rescued").Int(),
			Ignored:     v.Get("ignored").Int(),
		})
	}
	return recap
}

func texts(array Value) []string {
	var all []string
	for item := range array.Items() {
		all = append(all, item.Text())
	}
	return all
}
