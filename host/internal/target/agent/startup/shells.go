package startup

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// shellKind lists the files that a shell reads before any command, and those that it adds as a login shell.
type shellKind struct{ always, profile string }

const posixProfile = "/etc/profile /etc/profile.d/* ~/.profile"

var (
	cShell     = shellKind{"/etc/csh.cshrc ~/.cshrc ~/.tcshrc", "/etc/csh.login ~/.login"}
	shellKinds = map[string]shellKind{
		"bash": {"/etc/bash.bashrc ~/.bashrc $BASH_ENV", posixProfile + " ~/.bash_profile ~/.bash_login"},
		"zsh":  {"/etc/zshenv /etc/zsh/zshenv ~/.zshenv", "/etc/zprofile /etc/zsh/zprofile /etc/zlogin /etc/zsh/zlogin ~/.zprofile ~/.zlogin"},
		"fish": {"/etc/fish/config.fish /etc/fish/conf.d/* ~/.config/fish/config.fish ~/.config/fish/conf.d/* ~/.config/fish/fish_variables", ""},
		"csh":  cShell, "tcsh": cShell,
	}
)

// sessionScripts are read by sshd and PAM, whatever the shell.
const sessionScripts = "~/.ssh/environment ~/.ssh/rc /etc/ssh/sshrc ~/.pam_environment"

// Every path costs each task a stat. Scripts that pass these bounds are libraries, such as those for completion.
const maxPaths, maxScriptSize = 300, 32 << 10

// shellFiles watches start-up files, and the paths that they name: a profile reads other files, and adds ~/bin to
// PATH only if it is there. It reads no shell grammar, since watching a path too many only restarts an agent.
type shellFiles struct {
	root   string
	checks *checks
	seen   map[string]bool
	// variables holds HOME, and what the files have assigned so far.
	variables map[string]string
	// watchesPrograms says that the folders of PATH have been added.
	watchesPrograms bool
}

func newShellFiles(root string, into *checks) *shellFiles {
	return &shellFiles{root: root, checks: into, seen: map[string]bool{}}
}

func (s *shellFiles) add(u user, profile bool) {
	s.variables = map[string]string{"HOME": u.home}
	kind := shellKinds[filepath.Base(u.shell)]
	patterns := sessionScripts + " " + kind.always
	if profile { // The chosen shell may be another than the user's own.
		patterns += " " + kind.profile + " " + shellKinds["bash"].profile
	}
	for pattern := range strings.FieldsSeq(patterns) {
		if pattern[0] == '/' {
			pattern = s.root + pattern
		}
		s.watch(s.expand(pattern), true)
	}
}

func (s *shellFiles) expand(word string) string {
	if strings.HasPrefix(word, "~/") {
		word = "$HOME" + word[1:]
	}
	return os.Expand(word, func(name string) string {
		if value, assigned := s.variables[name]; assigned {
			return value
		}
		return os.Getenv(name)
	})
}

var ignoredPath = regexp.MustCompile(`^/(dev|proc|sys)(/|$)`)

// watch adds a path or a pattern. A script is also searched for further paths.
func (s *shellFiles) watch(path string, isScript bool) {
	if !filepath.IsAbs(path) || ignoredPath.MatchString(path) || len(s.seen) >= maxPaths {
		return
	}
	read, known := s.seen[path]
	if read || known && !isScript {
		return
	}
	s.seen[path] = isScript
	if strings.Contains(filepath.Base(path), "*") {
		s.checks.content(filepath.Dir(path))
		matches, _ := filepath.Glob(path) // A word that is no pattern matches nothing.
		for _, match := range matches {
			s.watch(match, true)
		}
		return
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		s.checks.identity(path)
		return
	}
	if !known {
		s.checks.content(path)
	}
	if isScript && info.Size() <= maxScriptSize {
		s.search(path)
	}
}

var (
	withoutQuotes = strings.NewReplacer(`"`, "", "'", "", `\`, "")
	// usesPrograms matches lines such as eval "$(pyenv init -)" and command -v go.
	usesPrograms = regexp.MustCompile("(?m)^[^#\n]*(\\$\\(|`|\\b(eval|command|type|which|hash)\\s)")
	assignment   = regexp.MustCompile(`^(?:export\s+)?(\w+)=([^\s;]+)`)
)

// watchPrograms notices a program being installed, upgraded or removed.
func (s *shellFiles) watchPrograms() {
	if s.watchesPrograms {
		return
	}
	s.watchesPrograms = true
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(folder) {
			s.checks.content(folder)
		}
	}
}

func (s *shellFiles) search(script string) {
	text, _ := os.ReadFile(script) // One that is closed to this user names nothing.
	if usesPrograms.Match(text) {
		s.watchPrograms()
	}
	for line := range strings.Lines(withoutQuotes.Replace(string(text))) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			continue
		}
		if match := assignment.FindStringSubmatch(line); match != nil && match[1] != "HOME" {
			s.variables[match[1]] = s.expand(match[2])
		}
		previous := ""
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t;:=&|<>()[]`", r) }) {
			sourced := previous == "." || previous == "source"
			previous = word
			if sourced && !strings.ContainsAny(word[:1], "/~$") {
				word = "~/" + word // A new session starts at home.
			}
			if sourced || strings.Contains(word, "/") {
				s.watch(s.expand(word), sourced)
			}
		}
	}
}
