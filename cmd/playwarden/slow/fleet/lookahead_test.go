//go:build slow

package fleet

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

type object = map[string]any

// resetTree makes the files that the random loops start from. l0 to l7 are links to f0 to f7, and dl one to d0.
const resetTree = `chmod -fR u+rwx {{ t }}; rm -rf {{ t }}; mkdir {{ t }}; cd {{ t }}; umask 022
for i in 0 1 2 3 4 5 6 7; do echo same >f$i; ln -s f$i l$i; mkdir d$i; echo same >d$i/f; done; ln -s d0 dl`

const showTree = `cd {{ t }}; (find . -printf '%p %y %m %l\n'; grep -r . .) 2>&1 | sort`

// meddle changes the target's files from the controller, which shares its disk, and gives "same".
const meddle = `lookup('pipe', 'cd ' ~ t ~ '; for f in f0 f1 f2 d0/f; do test -f $f && echo other >$f; done; echo same')`

// loopMaker makes loops whose items mostly change nothing, and otherwise get in each other's way.
type loopMaker struct{ *rand.Rand }

func (m loopMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// mostly returns the usual value, and now and then one of the others.
func (m loopMaker) mostly(usual string, others ...string) string {
	if m.IntN(14) > 0 {
		return usual
	}
	return m.pick(others...)
}

func (m loopMaker) item() object {
	n := strconv.Itoa(m.IntN(3))
	return object{
		"path":    m.mostly(m.pick("f"+n, "f"+n, "d"+n+"/f", "dl/f"), "l"+n, "new", "new/f", "d"+n, "f0/under"),
		"text":    m.mostly("same", "other", "third"),
		"mode":    m.mostly("0644", "0600", "nonsense"),
		"state":   m.mostly("file", "absent", "directory"),
		"on":      m.mostly("yes", "no", "perhaps"+n),
		"host":    m.mostly("h1", "h2"),
		"meddles": m.IntN(8) == 0,
	}
}

func (m loopMaker) module() (name string, args object) {
	path := m.pick("{{ t }}/", "{{ t }}/", "~/../root/tree/") + "{{ item.path }}"
	text := m.pick("{{ item.text }}", "{{ item.text }}", "{{ item.text }}",
		"{{ 'other' if r.changed | default(false) else item.text }}",
		"{{ lookup('file', t ~ '/d7/f') if item.text == 'same' else item.text }}",
		"{{ "+meddle+" if item.meddles else item.text }}")
	switch m.IntN(8) {
	case 0, 1:
		return "file", object{"path": path, "state": "{{ item.state }}", "mode": "{{ item.mode }}"}
	case 2:
		return "template", object{"src": m.pick("text.j2", "register.j2", "pipe.j2"), "dest": path, "follow": m.IntN(2) == 0}
	case 3:
		return "copy", object{"content": text + "\n", "dest": path, "mode": "{{ item.mode }}"}
	case 4:
		return "lineinfile", object{"path": path, "line": text, "create": true}
	case 5:
		return "replace", object{"path": path, "regexp": "^(same|other)$", "replace": text}
	case 6:
		return "slurp", object{"src": "{{ t }}/{{ 'd5/f' if r.failed | default(false) else item.path }}"}
	}
	return "stat", object{"path": path, "get_mime": m.IntN(2) == 0, "get_attributes": false}
}

func (m loopMaker) loop() object {
	items := make([]object, 10+m.IntN(20))
	for i := range items {
		items[i] = m.item()
	}
	name, args := m.module()
	task := object{name: args, "loop": items, "register": "r", "ignore_errors": true}
	extras := []object{
		{"when": "item.on | bool"}, {"when": "not r.changed | default(false) or item.on == 'yes'"},
		{"when": "not item.meddles or " + meddle + " == 'same'"}, {"changed_when": "item.meddles and " + meddle + " == ''"},
		{"check_mode": true}, {"diff": true}, {"no_log": "{{ item.on == 'no' }}"}, {"delegate_to": "{{ item.host }}"},
		{"loop_control": object{"break_when": "r.failed"}}, {"until": "not r.changed", "retries": 1, "delay": 0},
		{"changed_when": false}, {"failed_when": "item.on == 'no'"}, {"environment": object{"ON": "{{ item.on }}"}},
	}
	for range m.IntN(3) {
		for key, v := range extras[m.IntN(len(extras))] {
			task[key] = v
		}
	}
	return task
}

// varying matches what differs between any two runs.
var varying = regexp.MustCompile(`"([acm]time|inode)": [\d.]+|"(start|end|delta)": "[^"]*"|trips of .*`)

// A task with a time limit never looks ahead, which gives the run to compare with.
func TestLookingAheadChangesNoResult(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("LOOP_SEED"), 10, 64) // Set it to try other loops.
	maker, dir := loopMaker{rand.New(rand.NewPCG(seed, 0))}, t.TempDir()
	var tasks []object
	for range 50 {
		tasks = append(tasks, object{"shell": resetTree}, maker.loop(), object{"shell": showTree})
	}
	play, _ := json.Marshal([]object{{"hosts": "h1", "gather_facts": false, "vars": object{"t": "{{ bench_root }}/tree"}, "tasks": tasks}})
	for name, text := range map[string]string{
		"site.yml":    string(play),
		"text.j2":     "{{ item.text }}\n",
		"register.j2": "{{ 'other' if r.changed | default(false) else item.text }}\n",
		"pipe.j2":     "{{ " + meddle + " if item.meddles else item.text }}\n",
	} {
		testcmd.WriteFile(t, filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "},{", "},\n{")))
	}
	output, _ := testcmd.OnFleet(t, 2, countTrips+fmt.Sprintf(`cd %q
ANSIBLE_TASK_TIMEOUT=600 trips 'in turn' site.yml "-v -f1" >in-turn 2>&1
TRIP_TIME=10ms trips ahead site.yml "-v -f1" >ahead 2>&1
tail -qn1 in-turn ahead`, dir))

	inTurn, ahead := runOutput(t, filepath.Join(dir, "in-turn")), runOutput(t, filepath.Join(dir, "ahead"))
	for i := range min(len(inTurn), len(ahead)) {
		if inTurn[i] != ahead[i] {
			t.Fatalf("line %d is\n%s\nand in turn it is\n%s", i+1, ahead[i], inTurn[i])
		}
	}
	if len(inTurn) != len(ahead) || len(inTurn) < 1000 {
		t.Fatalf("%d lines, and %d in turn", len(ahead), len(inTurn))
	}
	wantTrips(t, output, "ahead", 100, tripsOf(t, output, "in turn")*9/10)
}

// runOutput returns the lines of a run, without its times and the count of its trips.
func runOutput(t *testing.T, path string) []string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(varying.ReplaceAllString(string(data), ""), "\n")
}

// Each host sees the file ahead for many items, while the others add to it: at the same address, and then at their own.
func TestLookingAheadLosesNoEditOfAnotherHost(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 3, countTrips+`cd "$LAB/root"
cat >site.yml <<'END'
- hosts: all
  gather_facts: false
  tasks:
    - lineinfile:
        path: "{{ bench_root }}/shared"
        line: "{{ 'there' if (item + 5 * inventory_hostname[1] | int) % 16 else inventory_hostname ~ item }}"
      loop: "{{ range(64) | list }}"
      delegate_to: "{{ editor }}"
END
for editor in h1 '{{inventory_hostname}}'; do
	echo there >shared; chown 4242 shared
	TRIP_TIME=10ms trips shared site.yml "-e editor=$editor"
	echo "lines=$(wc -l <shared)"
done`)
	testcmd.WantCount(t, output, `lines=13\n`, 2)
}
