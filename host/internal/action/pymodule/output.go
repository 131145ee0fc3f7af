package pymodule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// jobMark is the key of a job's status that names the module whose output it holds.
const jobMark = "playwarden_module"

// jsonLines spans from the first line that opens an object to the last that closes one.
var jsonLines = regexp.MustCompile(`(?ms)^[ \t]*\{.*\}[ \t\r]*$`)

// resultOf reads a module's output into a result, which may hold a job's own keys already. The exit code matters only
// if the output is of no use.
func resultOf(module string, exit *abi.Exit, result *value.Map) (*value.Map, error) {
	printed, junk, err := parseOutput(exit.Stdout)
	if err != nil {
		message := fmt.Sprintf("the module %s %v", module, err)
		if complaint := strings.TrimSpace(string(exit.Stderr)); complaint != "" {
			message += ": " + complaint[strings.LastIndexByte(complaint, '\n')+1:]
		}
		result.Update(failure(message, exit))
		return result, nil
	}
	var warnings []string
	if junk != "" {
		warnings = append(warnings, fmt.Sprintf("the module %s printed junk after the JSON data: %s", module, junk))
	}
	flattenMessages(printed)
	for _, v := range printed.All() {
		dropInternal(v)
	}
	result.Update(printed)
	return modcall.Clean(module, result, warnings)
}

// parseOutput returns the object in a module's output, and what follows it.
func parseOutput(output []byte) (printed *value.Map, junk string, err error) {
	// Most modules print nothing else, and a result may be large.
	parsed, err := value.ParseJSON(output)
	if printed, ok := parsed.(*value.Map); ok && err == nil {
		return printed, "", nil
	}
	span := jsonLines.FindIndex(output)
	if span == nil {
		return nil, "", errors.New("printed no JSON object")
	}
	if parsed, err = value.ParseJSON(output[span[0]:span[1]]); err != nil {
		return nil, "", fmt.Errorf("printed broken JSON (%w)", err)
	}
	return parsed.(*value.Map), strings.TrimSpace(string(output[span[1]:])), nil
}

func failure(message string, exit *abi.Exit) *value.Map {
	text := func(output []byte) string { return strings.ToValidUTF8(string(output), "\uFFFD") }
	return value.MapOf("failed", true, "msg", message, "module_stdout", text(exit.Stdout), "module_stderr", text(exit.Stderr),
		"rc", exit.Code, "changed", false)
}

// dropInternal removes the internal arguments from a value in which a module has echoed them.
func dropInternal(v any) {
	items, _ := value.Seq(v)
	if m, ok := v.(*value.Map); ok {
		var internal []string
		for key, item := range m.Named() {
			if items = append(items, item); strings.HasPrefix(key, "_ansible_") {
				internal = append(internal, key)
			}
		}
		for _, key := range internal {
			m.Delete(key)
		}
	}
	for _, item := range items {
		dropInternal(item)
	}
}

// flattenMessages gives plain forms to the warnings, deprecations and exception, which ansible-core's module_utils
// write as objects from 2.19 on.
func flattenMessages(result *value.Map) {
	if event := child(result.Value("exception"), "event"); event != nil {
		traceback, _ := event.Value("formatted_traceback").(string)
		result.Set("exception", cmp.Or(traceback, "(traceback unavailable)"))
		if !result.Has("msg") {
			result.Set("msg", event.Value("msg"))
		}
	}
	warnings, _ := value.Seq(result.Value("warnings"))
	for i, warning := range warnings {
		if event := child(warning, "event"); event != nil {
			warnings[i] = event.Value("msg")
		}
	}
	deprecations, _ := value.Seq(result.Value("deprecations"))
	for i, deprecation := range deprecations {
		if event := child(deprecation, "event"); event != nil {
			plain := value.MapOf("msg", event.Value("msg"), "collection_name", child(deprecation, "deprecator").Value("resolved_name"))
			for _, key := range []string{"version", "date"} {
				if v := deprecation.(*value.Map).Value(key); v != nil {
					plain.Set(key, v)
				}
			}
			deprecations[i] = plain
		}
	}
}

func child(v any, key string) *value.Map {
	outer, _ := v.(*value.Map)
	inner, _ := outer.Value(key).(*value.Map)
	return inner
}

// FinishJob takes what async_status returned. If that is the output of a module that Start detached, it returns that
// module's result, and otherwise what it was given.
func FinishJob(status *value.Map, err error) (*value.Map, error) {
	module, marked := status.Value(jobMark).(string)
	if !marked || err != nil {
		return status, err
	}
	status.Delete(jobMark)
	code, _ := value.Int(status.Value("rc"))
	if code < 0 {
		// It was killed, as when its time ran out.
		return status, nil
	}
	stdout, _ := status.Value("stdout").(string)
	stderr, _ := status.Value("stderr").(string)
	own := value.MapOf("started", true, "finished", true, "stdout", "", "stderr", stderr,
		"ansible_job_id", status.Value("ansible_job_id"), "results_file", status.Value("results_file"))
	result, err := resultOf(module, &abi.Exit{Code: code, Stdout: []byte(stdout), Stderr: []byte(stderr)}, own)
	if err == nil {
		result.Set("finished", true)
	}
	return result, err
}
