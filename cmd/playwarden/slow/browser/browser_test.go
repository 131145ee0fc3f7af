//go:build slow

package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// browser is a tab of headless Chromium, which is driven over two pipes and can resolve no name.
type browser struct {
	*testing.T
	requests *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
}

func openBrowser(t *testing.T) *browser {
	t.Helper()
	home := t.TempDir()
	command := exec.Command(testneed.Program(t, "chromium"), "--headless", "--disable-gpu", "--remote-debugging-pipe",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-dev-shm-usage",
		"--window-size=1280,800", "--user-data-dir="+home)
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox") // Chromium does not start as root otherwise.
	}
	theirRequests, requests, err := os.Pipe()
	replies, theirReplies, other := os.Pipe()
	if err != nil || other != nil {
		t.Fatal(err, other)
	}
	command.Env, command.ExtraFiles = append(command.Environ(), "HOME="+home), []*os.File{theirRequests, theirReplies}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	theirRequests.Close()
	theirReplies.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
	})
	_ = replies.SetReadDeadline(time.Now().Add(5 * time.Minute))
	b := &browser{T: t, requests: requests, replies: bufio.NewReader(replies)}
	tab := b.call("Target.createTarget", fields{"url": "about:blank"})
	b.session = b.call("Target.attachToTarget", fields{"targetId": tab.TargetID, "flatten": true}).SessionID
	b.call("Runtime.enable", fields{})
	b.call("Log.enable", fields{})
	return b
}

type fields = map[string]any

type browserReply struct {
	TargetID, SessionID string
	Result              struct{ Value any }
}

// call fails the test on any exception or complaint of the page.
func (b *browser) call(method string, params fields) browserReply {
	b.Helper()
	b.lastID++
	request := fields{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, _ := json.Marshal(request)
	_, _ = b.requests.Write(append(data, 0)) // Without it, no reply comes.
	for {
		var message struct {
			ID     int
			Method string
			Error  any
			Result browserReply
		}
		text, err := b.replies.ReadString(0)
		if err != nil || json.Unmarshal([]byte(strings.TrimSuffix(text, "\x00")), &message) != nil || message.Error != nil {
			b.Fatalf("%s: %v %s", method, err, text)
		}
		if message.Method == "Runtime.exceptionThrown" || message.Method == "Log.entryAdded" {
			b.Errorf("the page complains: %s", text)
		}
		if message.ID == b.lastID {
			return message.Result
		}
	}
}

func (b *browser) evaluate(expression string) string {
	b.Helper()
	return fmt.Sprint(b.call("Runtime.evaluate", fields{"expression": expression, "returnByValue": true}).Result.Value)
}

// want waits for the text of the elements that a selector finds, each on a line, to hold a part.
func (b *browser) want(selector, part string) {
	b.Helper()
	expression := fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent + "\n").join("")`, selector)
	for deadline := time.Now().Add(time.Minute); !strings.Contains(b.evaluate(expression), part); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("%s lacks %q:\n%.2000s", selector, part, b.evaluate(expression))
		}
	}
}

var keyCodes = map[string]int{"Tab": 9, "PageDown": 34, "End": 35, "ArrowRight": 39, "ArrowDown": 40, "/": 191}

// press takes a key's name, with Ctrl+ before it or not.
func (b *browser) press(keys ...string) {
	b.Helper()
	for _, key := range keys {
		event := fields{"type": "rawKeyDown"}
		if name, control := strings.CutPrefix(key, "Ctrl+"); control {
			key, event["modifiers"] = name, 2
		}
		event["key"], event["windowsVirtualKeyCode"] = key, keyCodes[key]
		b.call("Input.dispatchKeyEvent", event)
	}
}

// fill sets a control as its user would.
func (b *browser) fill(id, text string) {
	b.Helper()
	b.evaluate(fmt.Sprintf(`{ const e = document.getElementById(%q); e.value = %q; e.dispatchEvent(new Event("input", {bubbles: true})); }`, id, text))
}
