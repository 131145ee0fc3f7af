package pyplugin

import (
	"bufio"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

var (
	//go:embed python/playwarden_wire.py
	wireSource string
	//go:embed python/playwarden_helper.py
	helperSource string
)

// bootstrap makes modules of the sources on standard input. It first takes the working folder off the search path,
// where a file such as json.py would stand in for Python's own.
const bootstrap = `import sys; sys.path = [p for p in sys.path if p]
for name, text in zip(("playwarden_wire", "playwarden_helper"), sys.stdin.read().split("\0")):
    sys.modules[name] = module = type(sys)(name); exec(compile(text, name, "exec"), vars(module))
module.main()`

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
}

// setup returns what a process must know before it loads a plugin. The caller holds p.mu.
func (p *Plugins) setup() *value.Map {
	folders := value.NewMap(0)
	for _, kind := range []Kind{Filter, Test, Lookup} {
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

func (p *Plugins) start(setup *value.Map) (*process, error) {
	core, err := p.AnsibleCore()
	if err != nil {
		return nil, err
	}
	c := &process{
		cmd: exec.Command(cmp.Or(core.Python, "python3"), "-c", bootstrap), output: &output{log: p.Log}, done: make(chan struct{}),
		loaded: map[key]bool{}, setup: setup, patience: time.Duration(config.PythonPluginTimeout.Get(p.Config)) * time.Second,
	}
	c.cmd.Env, c.cmd.WaitDelay = p.environment(nil), grace
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = strings.NewReader(wireSource+"\x00"+helperSource), c.output, c.output
	if err := c.launch(); err != nil {
		return nil, fmt.Errorf("cannot start the Python of ansible-core: %w", err)
	}
	p.Log.Debug("started the helper", "python", c.cmd.Path, "ansible-core", core.Version)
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
	if c == nil {
		return
	}
	c.requests.Close()
	select {
	case <-c.done:
	case <-time.After(grace):
	}
	c.kill()
}

func (c *process) kill() {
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
