//go:build slow

package fleet

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// In a script, "trips NAME WORKLOAD [FLAG]" prints how many round trips a playbook takes after the login. With
// $TRIP_TIME, such as 50ms, each takes that long.
const countTrips = `cat >"$LAB/login.yml" <<END
- hosts: all
  gather_facts: false
  tasks:
    - ping:
    - set_fact: {zeroed: "{{ lookup('pipe', ': >$LAB/trips') }}"}
END
trips() {
	playwarden playbook -i "$LAB_INVENTORY" "$LAB/login.yml" "$2" $3 \
		--ssh-extra-args "-c aes128-gcm@openssh.com -o ProxyCommand='count-trips %h:%p $LAB/trips'"
	echo "trips of $1: $(wc -c <"$LAB/trips")"
}
`

func tripsOf(t *testing.T, output, name string) int {
	t.Helper()
	match := regexp.MustCompile("trips of " + name + `: (\d+)`).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("the trips of %s were not counted:\n%s", name, output)
	}
	trips, _ := strconv.Atoi(match[1])
	t.Logf("%s takes %d round trips", name, trips)
	return trips
}

func wantTrips(t *testing.T, output, name string, least, most int) {
	t.Helper()
	trips := tripsOf(t, output, name)
	if trips < least || trips > most {
		t.Errorf("%s takes %d round trips, want %d to %d", name, trips, least, most)
	}
}

// The least is one trip for each task that touches the target: none may answer from memory.
func TestRoundTripsOfWorkloads(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 1, countTrips+`trips first "$WORKLOADS/converge.yml"
trips unchanged "$WORKLOADS/converge.yml"
trips undoable "$WORKLOADS/converge.yml" --undo-log="$LAB/undo.log"
trips commands "$WORKLOADS/commands.yml"`)
	testcmd.WantCount(t, output, `ok=34 +changed=23 `, 1)
	testcmd.WantCount(t, output, `ok=32 +changed=0 `, 2)
	wantTrips(t, output, "first", 30, 54)
	wantTrips(t, output, "unchanged", 28, 30)
	wantTrips(t, output, "undoable", 28, 30)
	wantTrips(t, output, "commands", 100, 100)
}

func TestRoundTripsOfLoops(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 1, countTrips+`cd "$LAB/root"
echo 'item {{ item }}' >item.j2
loop() { echo "[{hosts: all, gather_facts: false, tasks: [{$2, loop: '{{ range(100) | list }}'}]}]" >$1.yml; }
loop file "file: {path: '$PWD/d{{ item }}', state: directory, mode: '0750'}"
loop template "template: {src: item.j2, dest: '$PWD/t{{ item }}'}"
loop home "copy: {src: item.j2, dest: '~/c{{ item }}'}"
loop lineinfile "lineinfile: {path: '$PWD/t{{ item }}', line: 'item {{ item }}'}"
loop stat "stat: {path: '$PWD/t{{ item }}'}"
export TRIP_TIME=20ms
trips 'all new' template.yml
(unset TRIP_TIME; trips setup file.yml; trips setup home.yml)
export TRIP_TIME=50ms
for name in file template home lineinfile stat; do trips $name $name.yml; done
trips journalled template.yml "--journal=$LAB/journal --undo-log=$LAB/undo.log"
rm t17 t40 t41 t88
trips 'four new' template.yml`)
	testcmd.WantCount(t, output, `changed: \[h1\] => \(item=`, 304)
	wantTrips(t, output, "all new", 200, 200)
	for _, name := range []string{"file", "template", "lineinfile", "journalled"} {
		wantTrips(t, output, name, 1, 8)
	}
	wantTrips(t, output, "stat", 1, 70) // A request takes along as many runs of file(1) as the machine does in a short time.
	wantTrips(t, output, "home", 2, 15)
	wantTrips(t, output, "four new", 5, 20)
}

func TestRoundTripsOfATree(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 1, countTrips+`mount -t tmpfs tmpfs "$LAB/root"; cd "$LAB/root"
for folder in $(seq 100); do mkdir -p tree/$folder; for file in $(seq 100); do echo $folder.$file >tree/$folder/$file; done; done
echo "[{hosts: all, gather_facts: false, tasks: [copy: {src: $PWD/tree/, dest: $PWD/copy}]}]" >tree.yml
trips first tree.yml
diff -r tree copy
trips unchanged tree.yml`)
	testcmd.WantCount(t, output, `ok=3 +changed=1 `, 1)
	testcmd.WantCount(t, output, `ok=3 +changed=0 `, 1)
	wantTrips(t, output, "first", 2, 9)
	wantTrips(t, output, "unchanged", 1, 5)
}

// tripCounter is a ProxyCommand that adds a byte to a file for each round trip. It times nothing: a trip is the client
// speaking after the server, or either filling the SSH window.
type tripCounter struct {
	sync.Mutex
	tally      io.Writer
	delay      time.Duration
	clientTurn bool
	inTurn     int
}

func countTripsMain() {
	server, err := net.Dial("tcp", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	tally, err := os.OpenFile(os.Args[2], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		log.Fatal(err)
	}
	c := &tripCounter{tally: tally}
	c.delay, _ = time.ParseDuration(os.Getenv("TRIP_TIME")) // It is mostly not set.
	ended := make(chan error)
	go func() { ended <- c.relay(server, os.Stdin, true) }()
	go func() { ended <- c.relay(os.Stdout, server, false) }()
	<-ended
}

// relay passes on whole packets. AES-GCM leaves their lengths readable.
func (c *tripCounter) relay(to io.Writer, from io.Reader, fromClient bool) error {
	const newKeys, gcmTag = 21, 16
	in := bufio.NewReader(from)
	packet, err := in.ReadBytes('\n') // the greeting
	for tag := 0; err == nil; {
		if _, err := to.Write(packet); err != nil {
			return err
		}
		var head []byte
		if head, err = in.Peek(6); err != nil {
			break
		}
		length := int(binary.BigEndian.Uint32(head))
		packet = make([]byte, 4+length+tag)
		if head[5] == newKeys {
			tag = gcmTag
		}
		c.count(length, fromClient)
		_, err = io.ReadFull(in, packet)
	}
	return err
}

func (c *tripCounter) count(length int, fromClient bool) {
	// Keep-alives and grants of window are this small, and no request or reply is.
	const chatter, window = 32, 2 << 20
	if length <= chatter {
		return
	}
	c.Lock()
	defer c.Unlock()
	turned := c.clientTurn != fromClient
	if turned {
		c.clientTurn, c.inTurn = fromClient, 0
	}
	if c.inTurn += length; turned && fromClient || c.inTurn > window {
		c.inTurn %= window
		fmt.Fprint(c.tally, ".")
		time.Sleep(c.delay)
	}
}
