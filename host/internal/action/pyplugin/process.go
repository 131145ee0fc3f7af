package pyplugin

import (
	"bufio"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

//go:embed python/*.py
var sources embed.FS

// role is what a helper does.
type role struct {
	// modules are those that it needs beside the common ones. The last has the class Server.
	modules []string
	// forks says that plugins run in children of the helper, which must end with it.
	forks bool
}

var (
	templatingRole = role{modules: []string{"templating"}}
	actionRole     = role{modules: []string{"standins", "connection", "action"}, forks: true}
	varsRole       = role{modules: []string{"standins", "vars"}}
	cacheRole      = role{modules: []string{"cache"}}
	callbackRole   = role{modules: []string{"standins", "playbook", "callback"}}
)

// program returns what bootstrap reads.
func (r role) program() (string, error) {
	var parts []string
	for _, module := range append([]string{"wire", "helper"}, r.modules...) {
		text, err := sources.ReadFile("python/playwarden_" + module + ".py")
		if err != nil {
			return "", err
		}
		parts = append(parts, "playwarden_"+module, string(text))
	}
	return strings.Join(parts, "\x00"), nil
}

// bootstrap makes modules of the sources on standard input. It first takes the working folder off the search path,
// where a file such as json.py would stand in for Python's own.
const bootstrap = `import sys; sys.path = [p for p in sys.path if p]
parts = sys.stdin.read().split("\0")
for name, text in zip(parts[::2], parts[1::2]):
    sys.modules[name] = module = type(sys)(name); exec(compile(text, name, "exec"), vars(module))
sys.modules["playwarden_helper"].main(module.Server)`

const (
	// startPatience is how long Python may take to load ansible-core, or a plugin.
	startPatience = time.Minute
	// grace is how long a process gets to clear up after itself.
	grace = 2 * time.Second
)

var errGarbled = errors.New("the Python helper sent something that makes no sense")

// process is one Python. It reads requests from descriptor 3 and answers on 4, with a line of JSON for each message,
// so that a plugin can print what it likes.
type process struct {
	cmd               *exec.Cmd
	requests, answers *os.File
	reader            *bufio.Reader
	output            *output
	done              chan struct{}
	setup             *value.Map
	patience          time.Duration
	loaded            map[key]bool
	// scratch holds its temporary files, decrypted ones among them. It is removed however the process ends.
	scratch string
}

// setup returns what a process must know before it loads a plugin. The caller holds p.mu.
func (p *Plugins) setup() *value.Map {
	folders := value.NewMap(0)
	for _, kind := range []Kind{Filter, Test, Lookup, Action, Vars, Callback, Cache} {
		folders.Set(string(kind), value.ListOf(p.folders[kind]))
	}
	return value.MapOf("folders", folders, "collections", value.ListOf(p.Collections.Paths()))
}

// environment returns that of a program of ansible-core's, which then reads the same settings as we did.
// It searches the given folders before those of the settings.
func (p *Plugins) environment(folders map[Kind][]string) []string {
	env := append(os.Environ(), "ANSIBLE_COLLECTIONS_PATH="+strings.Join(p.Collections.Paths(), ":"))
	for kind, setting := range pathSettings {
		dirs := slices.Concat(folders[kind], setting.Get(p.Config))
		env = append(env, "ANSIBLE_"+strings.ToUpper(string(kind))+"_PLUGINS="+strings.Join(dirs, ":"))
	}
	if file := p.Config.File(); file != "" {
		env = append(env, "ANSIBLE_CONFIG="+file)
	}
	return env
}

// start starts a helper. env adds to its environment.
func (p *Plugins) start(r role, setup *value.Map, env ...string) (*process, error) {
	core, err := p.AnsibleCore()
	if err != nil {
		return nil, err
	}
	program, err := r.program()
	if err != nil {
		return nil, err
	}
	c := &process{
		cmd: exec.Command(cmp.Or(core.Python, "python3"), "-c", bootstrap), output: &output{log: p.Log}, done: make(chan struct{}),
		loaded: map[key]bool{}, setup: setup, patience: time.Duration(config.PythonPluginTimeout.Get(p.Config)) * time.Second,
	}
	if c.scratch, err = os.MkdirTemp("", "playwarden-python-"); err != nil {
		return nil, fmt.Errorf("cannot make a folder for the Python helper: %w", err)
	}
	// The engine alone writes the log, since only it knows the secrets.
	c.cmd.Env = slices.Concat(p.environment(nil), []string{"ANSIBLE_LOCAL_TEMP=" + c.scratch, "ANSIBLE_LOG_PATH=" + os.DevNull}, env)
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = strings.NewReader(program), c.output, c.output
	c.cmd.WaitDelay, c.cmd.SysProcAttr = grace, &syscall.SysProcAttr{Setpgid: r.forks}
	if err := c.launch(); err != nil {
		return nil, fmt.Errorf("cannot start the Python of ansible-core: %w", errors.Join(err, os.RemoveAll(c.scratch)))
	}
	p.Log.Debug("started a helper", "python", c.cmd.Path, "ansible-core", core.Version)
	first := setup.Clone()
	first.Set("site", filepath.Dir(core.Dir))
	if _, err := c.exchange(first, time.Now().Add(startPatience)); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *process) launch() error {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirRequests.Close()
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return errors.Join(err, requests.Close())
	}
	defer theirAnswers.Close()
	c.cmd.ExtraFiles = []*os.File{theirRequests, theirAnswers}
	if err := c.cmd.Start(); err != nil {
		return errors.Join(err, requests.Close(), answers.Close())
	}
	c.requests, c.answers, c.reader = requests, answers, bufio.NewReader(answers)
	go func() {
		_ = c.cmd.Wait() // The process's state tells how it ended.
		if err := os.RemoveAll(c.scratch); err != nil {
			c.output.log.Warn("a helper's temporary files stay", "error", err)
		}
		close(c.done)
	}()
	return nil
}

// exchange sends a message unless it is nil, and returns the next that comes. After an error the process is gone.
func (c *process) exchange(request *value.Map, deadline time.Time) (*value.Map, error) {
	message, err := c.tryExchange(request, deadline)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.kill()
		return nil, diag.Errorf(diag.Pos{}, "the Python helper gave no answer in time, and was ended%s", c.output.last()).
			WithHint("the setting python_plugin_timeout gives a plugin %v", c.patience)
	}
	if err == nil {
		return message, nil
	}
	if c.stop(); errors.Is(err, errGarbled) {
		return nil, err
	}
	return nil, fmt.Errorf("the Python helper ended (%v)%s", c.cmd.ProcessState, c.output.last())
}

func (c *process) tryExchange(request *value.Map, deadline time.Time) (*value.Map, error) {
	if err := errors.Join(c.requests.SetDeadline(deadline), c.answers.SetDeadline(deadline)); err != nil {
		return nil, err
	}
	if request != nil {
		line, err := value.AppendJSON(nil, request, value.JSONOptions{ASCII: true})
		if err == nil {
			_, err = c.requests.Write(append(line, '\n'))
		}
		if err != nil {
			return nil, err
		}
	}
	line, err := c.reader.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	parsed, err := value.ParseJSON(line)
	if message, ok := parsed.(*value.Map); ok {
		return message, nil
	}
	return nil, errors.Join(errGarbled, err)
}

func (c *process) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// stop ends a process, which may be nil or have ended.
func (c *process) stop() {
	if c != nil {
		c.stopWithin(grace)
	}
}

// stopWithin reports whether the process ended by itself, before it had to be killed.
func (c *process) stopWithin(limit time.Duration) bool {
	defer c.kill()
	c.requests.Close()
	select {
	case <-c.done:
		return true
	case <-time.After(limit):
		return false
	}
}

func (c *process) kill() {
	if c.cmd.SysProcAttr.Setpgid && !c.ended() {
		_ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL) // It may just have ended.
	}
	_ = c.cmd.Process.Kill() // It may have ended.
	<-c.done
	c.requests.Close()
	c.answers.Close()
}

// output logs what a process prints, and keeps the end of it to explain a crash.
type output struct {
	log  hclog.Logger
	mu   sync.Mutex
	tail []byte
}

func (o *output) Write(text []byte) (int, error) {
	const kept = 2000
	o.log.Debug("a plugin printed", "text", string(text))
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tail = append(o.tail, text...)
	o.tail = o.tail[max(0, len(o.tail)-kept):]
	return len(text), nil
}

func (o *output) reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tail = nil
}

func (o *output) last() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if text := strings.TrimSpace(string(o.tail)); text != "" {
		return "; it printed: " + text
	}
	return ""
}
