//go:build slow

package limits

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// excess is a project that goes past one of the limits in docs/limits.md.
type excess struct {
	name string
	// want matches the refusal.
	want  string
	tasks string
	files map[string]string
	args  []string
}

const (
	tooLarge    = `larger than 256 MiB`
	textTooLong = `longer than 64 MiB`
	manyItems   = `more than \d+ items`
	manyValues  = `too large to use`
	manyRounds  = `more than \d+ rounds`
)

// levels writes a line for each level from 1 on. In the line, # stands for the level and ^ for the one below.
func levels(count int, line string) string {
	var text strings.Builder
	for i := 1; i <= count; i++ {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "^", fmt.Sprint(i-1)).Replace(line))
	}
	return text.String()
}

func template(name, want, text string) excess {
	return excess{name: name, want: want, tasks: "- debug:\n    msg: >-\n      " + text}
}

// again repeats a step on ns.v, and on its twin ns.w if that is used.
func again(start, step, use string) string {
	body := "{% set ns.v = " + step + " %}"
	if strings.Contains(use, "ns.w") {
		body += strings.ReplaceAll(body, "ns.v", "ns.w")
	}
	return fmt.Sprintf("{%% set ns = namespace(v=%s, w=%[1]s) %%}{%% for _ in range(200) %%}%s{%% endfor %%}{{ %s }}", start, body, use)
}

func variables(name, want, text, use string) excess {
	e := template(name, want, use)
	e.files, e.args = map[string]string{"vars.yml": text}, []string{"-e", "@vars.yml"}
	return e
}

func inventory(name, want, file, text string) excess {
	return excess{name: name, want: want, files: map[string]string{file: text}, args: []string{"-i", file}}
}

// ladder has forty files, each of which uses the one below twice.
func ladder(name, want, tasks, path, text, bottom string) excess {
	files := map[string]string{strings.ReplaceAll(path, "#", "0"): bottom}
	for i := 1; i <= 40; i++ {
		files[strings.ReplaceAll(path, "#", fmt.Sprint(i))] = strings.ReplaceAll(text, "^", fmt.Sprint(i-1))
	}
	return excess{name: name, want: want, tasks: tasks, files: files}
}

func excessiveFiles() []excess {
	deep := strings.Repeat("[", 1_000_000)
	return []excess{
		{name: "large variables", want: tooLarge, args: []string{"-e", "@huge"}},
		{name: "endless variables", want: tooLarge, args: []string{"-e", "@/dev/zero"}},
		{name: "large playbook", want: tooLarge, args: []string{"huge"}},
		{name: "large inventory", want: tooLarge, args: []string{"-i", "huge"}},
		{name: "endless inventory", want: tooLarge, args: []string{"-i", "/dev/zero"}},
		{name: "large limit", want: tooLarge, args: []string{"--limit", "@huge"}},
		{name: "large vault password", want: tooLarge, args: []string{"--vault-password-file", "huge"}},
		{name: "large template", want: tooLarge, tasks: "- template: {src: huge, dest: out}"},
		template("large lookup", tooLarge, "{{ lookup('file', 'huge') }}"),
		template("endless pipe", tooLarge, "{{ lookup('pipe', 'yes | cat') }}"),
		inventory("endless script", tooLarge, "hosts.sh", "#!/bin/sh\nyes"),
		{name: "too much output", want: `printed more than 64 MiB`, tasks: "- command: head -c 200000000 /dev/zero"},
		{name: "too much raw output", want: `64 MiB`, tasks: "- raw: head -c 200000000 /dev/zero"},
		{name: "large slurp", want: `128 MiB`, tasks: "- slurp: {src: huge}"},
		{name: "large file to edit", want: `128 MiB`, tasks: "- lineinfile: {path: huge, line: x}"},
		variables("deep flow", `deep`, "a: "+deep, "{{ a }}"),
		variables("deep JSON", `deep`, `{"a": `+deep+strings.Repeat("]", len(deep))+"}", "{{ a }}"),
		variables("deep block", `deep`, "a:\n"+strings.Repeat("- ", 100_000)+"x", "{{ a }}"),
		variables("aliases", `aliases expand`, "a0: &a0 x\n"+levels(60, "a#: &a# [*a^, *a^]\n"), "{{ a60 }}"),
		variables("aliases of a long text", `aliases expand`, "a0: &a0 "+strings.Repeat("x", 1<<20)+"\n"+levels(19, "a#: &a# [*a^, *a^]\n"), "{{ a19 }}"),
		inventory("range", `more than \d+`, "hosts", "h[0:99999999999]"),
		inventory("ranges multiplied", `more than \d+`, "hosts", "h[0:999]-[0:999]-[0:999]"),
		inventory("ranges added", `more than \d+`, "hosts", levels(100, "h#-[1:400000]\n")),
	}
}

func excessiveNesting() []excess {
	return []excess{
		{name: "include", want: `nested more than`, tasks: "- include_tasks: a.yml", files: map[string]string{"a.yml": "- include_tasks: a.yml\n- include_tasks: a.yml"}},
		{name: "include_role", want: `nested more than`, tasks: "- include_role: {name: a}", files: map[string]string{"roles/a/tasks/main.yml": "- include_role: {name: a}"}},
		ladder("imports", `more than \d+ tasks`, "- import_tasks: 40.yml", "#.yml", "- import_tasks: ^.yml\n- import_tasks: ^.yml", "- ping:"),
		ladder("imported roles", `more than \d+ tasks`, "- import_role: {name: r40}", "roles/r#/tasks/main.yml", "- import_role: {name: r^}\n- import_role: {name: r^}", "[]"),
		ladder("dependencies", `more than \d+ tasks`, "- import_role: {name: r40}", "roles/r#/meta/main.yml", "dependencies: [{role: r^, a: 1}, {role: r^, a: 2}]", "{}"),
		{name: "template include", want: `nested more than`, tasks: "- template: {src: a.j2, dest: out}", files: map[string]string{"a.j2": "{% include 'a.j2' %}{% include 'a.j2' %}"}},
		{name: "template lookup", want: `recursive loop`, tasks: "- template: {src: a.j2, dest: out}", files: map[string]string{"a.j2": "{{ lookup('template', 'a.j2') }}"}},
		template("macro", `nested more than`, "{% macro f() %}{{ f() }}{{ f() }}{% endmacro %}{{ f() }}"),
		template("brackets", `nested`, "{{ "+strings.Repeat("(", 100_000)+"1"+strings.Repeat(")", 100_000)+" }}"),
		template("long sum", `nested`, "{{ 1"+strings.Repeat(" + 1", 200_000)+" }}"),
		template("many words", `more than \d+ names`, "{{ ["+strings.Repeat("1,", 5_000_000)+"] }}"),
		template("long pipeline", `nested`, "{{ 1"+strings.Repeat("|abs", 200_000)+" }}"),
		template("deep from_json", `deep`, "{{ ('[' * 1000000) | from_json }}"),
		template("deep json_query", `longer than 64 KiB`, "{{ 1 | json_query('(' * 10000000) }}"),
		variables("variables", `recursive loop`, "a0: x\n"+levels(5000, "a#: '{{ a^ }}'\n"), "{{ a5000 }}"),
	}
}

func excessiveTemplates() []excess {
	const long, million = "('x' * 1000000)", "range(1000000)"
	laughs := "a0: x\n" + levels(60, "a#: ['{{ a^ }}', '{{ a^ }}']\n")
	all := []excess{
		template("loops with output", textTooLong, "{% for a in "+million+" %}{% for b in "+million+" %}0123456789{% endfor %}{% endfor %}"),
		template("loops", manyRounds, "{% for a in range(9999) %}{% for b in range(9999) %}{% for c in range(9999) %}{% endfor %}{% endfor %}{% endfor %}"),
		template("macros", `more than \d+ calls`, "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(99) }}"),
		template("doubled text", textTooLong, again("'x'", "ns.v ~ ns.v", "ns.v")),
		template("doubled list", manyItems, again("[1]", "ns.v + ns.v", "ns.v")),
		template("encoded again", textTooLong, again("'x'", "ns.v | b64encode", "ns.v")),
		template("quoted again", textTooLong, again("'x'", "ns.v | to_json", "ns.v")),
		template("formatted again", textTooLong, again("'x'", "'%s%s' % (ns.v, ns.v)", "ns.v")),
		template("growing list", manyItems, "{% set l = [1] %}{% for a in l %}{{ l.append(a) }}{% endfor %}"),
		template("power", `too large`, "{{ 9 ** 999999999 }}"),
		template("range", manyItems, "{{ range(10 ** 12) | list }}"),
		template("sequence", manyItems, "{{ query('sequence', 'end=99999999999') }}"),
		template("product", manyItems, "{{ range(9999) | product(range(9999)) }}"),
		template("sum", manyItems, "{{ ([[1] * 1000000] * 1000000) | sum(start=[]) }}"),
		template("many long texts", manyValues, "{{ ["+long+"] * 1000000 }}"),
		variables("doubled variables", textTooLong, "a0: x\n"+levels(60, "a#: '{{ a^ }}{{ a^ }}'\n"), "{{ a60 }}"),
		variables("nested variables", manyValues, laughs, "{{ a60 }}"),
		variables("nested variables, copied", manyValues, laughs, "{{ a60.append(1) }}{{ a60 }}"),
	}
	for _, use := range []string{
		"'x' * 10 ** 10", long + " | replace('x', " + long + ")", long + " | regex_replace('x', " + long + ")",
		million + " | join(" + long + ")", "([" + long + "] * 1000000) | join", "([" + long + "] * 1000000) | to_json",
		"([" + long + "] * 1000000) | to_yaml", "([" + long + "] * 1000000) | string", million + " | map('center', 1000000)",
		"('x\\n' * 1000000) | indent(1000000)", million + " | list | to_json(indent=1000000)", "('{0}' * 1000000).format(" + long + ")",
		"('%(a)s' * 1000000) % {'a': " + long + "}", "'x' | comment(prefix=" + long + ", prefix_count=1000000)",
		"('x ' * 100000) | wordwrap(1, wrapstring=" + long + ")",
	} {
		all = append(all, template(use, textTooLong, "{{ "+strings.ReplaceAll(use, `'x\n'`, `('x' ~ '%c' % 10)`)+" }}"))
	}
	for _, use := range []string{
		"ns.v", "ns.v ~ ''", "ns.v == ns.w", "ns.v | string", "ns.v | to_json", "ns.v | to_yaml", "ns.v | flatten", "ns.v | pprint",
		"'%s' % [ns.v]", "ns.v | b64encode", "{}[ns.v]", "[].append(ns.v)", "[ns.v, ns.w] | unique", "[ns.v, ns.w] | sort",
	} {
		all = append(all, template("nested list: "+use, manyValues+"|"+textTooLong, again("1", "[ns.v, ns.v]", use)))
	}
	return all
}

func excesses() (all []excess) {
	for _, group := range []func() []excess{excessiveFiles, excessiveNesting, excessiveTemplates} {
		all = append(all, group()...)
	}
	return all
}

// project writes the files. One of them, huge, has 2 GiB and takes no room.
func (e excess) project(tb testing.TB) string {
	dir := tb.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			tb.Fatal(err)
		}
		mode := os.FileMode(0o600)
		if strings.HasPrefix(text, "#!") {
			mode = 0o700
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			tb.Fatal(err)
		}
	}
	for name, text := range e.files {
		write(name, text)
	}
	write("site.yml", "- hosts: localhost\n  gather_facts: false\n  tasks:\n  "+strings.ReplaceAll(e.tasks, "\n", "\n  "))
	write("huge", "")
	if err := os.Truncate(filepath.Join(dir, "huge"), 2<<30); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// refused runs the project, and returns its peak memory in bytes.
func (e excess) refused(tb testing.TB, dir string) int64 {
	ctx, cancel := context.WithTimeout(tb.Context(), 2*time.Minute)
	defer cancel()
	// The limit on data keeps a failing case from taking the machine's memory.
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", `ulimit -d 3000000; exec playwarden playbook site.yml "$@"`, "-"}, e.args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "XDG_CACHE_HOME="+testcmd.CacheHome())
	output, err := cmd.CombinedOutput()
	crashed := regexp.MustCompile(`goroutine \d+|internal error`).Match(output)
	if err == nil || crashed || len(output) > 200_000 || !regexp.MustCompile(e.want).Match(output) {
		tb.Errorf("want a short refusal that matches %q, got %v after %d bytes:\n%.600s", e.want, err, len(output), output)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak <<= 10
	}
	return peak
}

func TestLimits(t *testing.T) {
	t.Parallel()
	for _, e := range excesses() {
		t.Run(e.name, func(t *testing.T) { e.refused(t, e.project(t)) })
	}
}

func BenchmarkLimits(b *testing.B) {
	for _, e := range excesses() {
		b.Run(e.name, func(b *testing.B) {
			dir, peak := e.project(b), int64(0)
			for b.Loop() {
				peak = max(peak, e.refused(b, dir))
			}
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
		})
	}
}
