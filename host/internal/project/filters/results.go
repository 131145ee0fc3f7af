package filters

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// resultTests look at what a task registered.
func (o Options) resultTests() table {
	return table{
		"failed failure":               flagTest("failed", true),
		"succeeded success successful": flagTest("failed", false),
		"skipped skip":                 flagTest("skipped", true),
		"unreachable":                  flagTest("unreachable", true),
		"reachable":                    flagTest("unreachable", false),
		"changed change":               onResult(changed),
		"timedout":                     onResult(timedOut),
		"started":                      o.withEffects(func(o Options) jinja.Func { return o.jobTest("started") }),
		"finished":                     o.withEffects(func(o Options) jinja.Func { return o.jobTest("finished") }),
	}
}

func onResult(holds func(*value.Map) (bool, error)) jinja.Func {
	return unary(func(v any) (bool, error) {
		result, ok := value.AsMap(v)
		if !ok {
			return false, wrongType("its input", "a task's result, which is a dictionary", v)
		}
		return holds(result)
	})
}

func flagTest(key string, wanted bool) jinja.Func {
	return onResult(func(result *value.Map) (bool, error) {
		set, err := truthOf(result.Value(key))
		return set == wanted, err
	})
}

// changed asks a loop's items where the result does not say.
func changed(result *value.Map) (bool, error) {
	if flag, ok := result.Get("changed"); ok {
		return truthOf(flag)
	}
	items, _ := value.Seq(result.Value("results"))
	for _, item := range items {
		m, _ := value.AsMap(item)
		if set, err := truthOf(m.Value("changed")); set || err != nil {
			return set, err
		}
	}
	return false, defined(items...)
}

func timedOut(result *value.Map) (bool, error) {
	details := result.Value("timedout")
	if m, ok := value.AsMap(details); ok {
		return truthOf(m.Value("period"))
	}
	if value.Truth(details) {
		return false, wrongType("the result's timedout", "a dictionary", details)
	}
	return false, defined(details)
}

// jobTest holds for a task that was not async, since that has both started and finished.
func (o Options) jobTest(key string) jinja.Func {
	return onResult(func(result *value.Map) (bool, error) {
		if flag, ok := result.Get(key); ok {
			return truthOf(flag)
		}
		o.Warn.At(diag.Pos{}, "the test %s is for the results of async tasks, and holds for any other", key)
		return true, nil
	})
}
