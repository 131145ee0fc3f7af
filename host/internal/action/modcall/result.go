package modcall

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/internal/python/pystr"
	"github.com/playwarden/playwarden/internal/rawtext"
)

var (
	// internalKeys are the keys of a result that only the engine may set, besides those that start with _ansible_.
	internalKeys = []string{
		"add_host", "add_group", "parent_groups", "ansible_stats", "ansible_included_var_files", "unreachable",
		"ansible_loop", "ansible_loop_var", "ansible_index_var", "failed_when_result", "changed_when_result",
	}
	// reservedFacts steer the controller in other ways than through a connection.
	reservedFacts = []string{
		"ansible_facts", "ansible_playbook_python", "ansible_rsync_path", "ansible_search_path", "ansible_async_dir",
	}
)

// parseResult turns a module's output into a task's result. Nothing in it is a template.
func parseResult(module string, output []byte, warnings []string, held *bulk) (*value.Map, error) {
	parsed, err := value.ParseJSONString(rawtext.UnescapeJSON(string(output)))
	result, isMap := parsed.(*value.Map)
	switch {
	case len(output) == 0:
		return nil, fmt.Errorf("the module %s returned no result", module)
	case err != nil:
		return nil, fmt.Errorf("the module %s returned a result that is not JSON: %w", module, err)
	case !isMap:
		return nil, fmt.Errorf("the module %s returned a %s, and a result must be an object", module, value.TypeName(parsed))
	}
	if err := held.fillIn(result); err != nil {
		return nil, fmt.Errorf("the module %s returned a result that cannot be completed: %w", module, err)
	}
	return Clean(module, result, warnings)
}

// Clean makes what a module of any kind returned safe to use, in place, and adds warnings to its own.
func Clean(module string, result *value.Map, warnings []string) (*value.Map, error) {
	for _, key := range remove(result, isInternal) {
		warnings = append(warnings, fmt.Sprintf("the module %s may not set the result key %s, so it was dropped", module, key))
	}
	facts, isMap := result.Value("ansible_facts").(*value.Map)
	if !isMap && result.Has("ansible_facts") {
		return nil, fmt.Errorf("the module %s returned ansible_facts that are not an object", module)
	}
	for _, name := range remove(facts, isSteering) {
		warnings = append(warnings, fmt.Sprintf("the module %s may not set the variable %s, so that fact was dropped", module, name))
	}
	complete(result)
	addWarnings(result, warnings)
	return result, nil
}

func isInternal(key string) bool {
	return strings.HasPrefix(key, "_ansible_") || slices.Contains(internalKeys, key)
}

func isSteering(fact string) bool {
	return conn.IsSteering(fact) || slices.Contains(reservedFacts, fact) ||
		strings.HasPrefix(fact, "discovered_interpreter_") || strings.HasPrefix(fact, "_ansible_")
}

// remove deletes the keys that match, and returns them.
func remove(m *value.Map, match func(string) bool) []string {
	var keys []string
	for key := range m.Named() {
		if match(key) {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		m.Delete(key)
	}
	return keys
}

// complete adds what follows from a result's own keys, and makes its flags booleans.
func complete(result *value.Map) {
	result.Set("changed", value.Truth(result.Value("changed")))
	for _, flag := range []string{"failed", "skipped"} {
		if v, found := result.Get(flag); found {
			result.Set(flag, value.Truth(v))
		}
	}
	if rc := result.Value("rc"); !result.Has("failed") && rc != nil && rc != "0" && !value.Equal(rc, 0) {
		result.Set("failed", true)
	}
	for _, stream := range []string{"stdout", "stderr"} {
		v, found := result.Get(stream)
		if text, isText := v.(string); found && (isText || v == nil) && !result.Has(stream+"_lines") {
			// Short lines take many times the memory of their text, and most are never looked at.
			result.SetLater(stream+"_lines", func() any { return value.ListOf(pystr.SplitLines(text, false)) })
		}
	}
}

// addWarnings leaves the key warnings a list of strings, or absent.
func addWarnings(result *value.Map, warnings []string) {
	own, isList := value.Seq(result.Value("warnings"))
	if v := result.Value("warnings"); !isList && value.Truth(v) {
		own = []any{v}
	}
	for _, warning := range own {
		warnings = append(warnings, value.Str(warning))
	}
	result.Delete("warnings")
	if len(warnings) > 0 {
		result.Set("warnings", value.ListOf(warnings))
	}
}
