package conn

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// bootstrap is the shell script that starts an agent, and the engine's part in it.
type bootstrap struct {
	launch
	programs []*program
	// user is the login user, if that is known.
	user     string
	useCache bool
	// timeLimited is set if the script finds that the become method will end it after a time.
	timeLimited bool
}

// bootstrapScript tries each place in turn. It enters the user's own folder there and checks it from inside, so that
// nobody can swap the folder between the check and the start. If the agent is missing or could have been tampered
// with, it makes sure that programs can be run, asks for the agent, and renames it into place.
//
// It must pass through any login shell inside single quotes, so it has no "!", backslash or single quote, and
// becomes one line. It does without /dev/null, which a chroot may lack. Without /proc, BusyBox fails to run the
// empty file with 127, whereas noexec gives 126.
const bootstrapScript = `
if [ -t 0 ]; then stty raw -echo -iexten; fi;
pw_os=$(uname -sm);
case ${pw_os} in @PLATFORMS@ *) echo "@MARK@ platform ${pw_os}"; exit;; esac;
pw_cwd=${PWD}; pw_new=upload-@MARK@; trap "rm -f ${pw_new}; exit" HUP PIPE TERM;
for pw_dir in @PLACES@; do
	case ${pw_dir} in /*) pw_dir=${pw_dir}/playwarden-@USER@;; *) continue;; esac;
	[ -d "${pw_dir}" ] || (umask 077; mkdir -p "${pw_dir}") || continue;
	[ -h "${pw_dir}" ] && continue;
	cd "${pw_dir}" && [ -O . ] || continue;
	if @CACHE@ && [ -O ${pw_agent} ] && [ -x ${pw_agent} ]; then
		[ -h ${pw_agent} ] || case $(ls -ldn . ${pw_agent}) in drwx--[-S]---*-r-x------*)
			echo @MARK@ cached; exec ./${pw_agent} serve @MARK@ "${pw_cwd}";;
		esac;
	fi;
	pw_unpack=cat; [ "$(command -v gzip)" ] && pw_unpack="gzip -dc"; [ "$(command -v zstd)" ] && pw_unpack="zstd -dcq";
	chmod 700 . && (umask 077; set -C; : >${pw_new}) && chmod 700 ${pw_new} && { ./${pw_new} || [ $? = 127 ]; } &&
		echo "@MARK@ send ${pw_agent} ${pw_unpack}" && read pw_size &&
		{ while read pw_part && [ ${pw_part} -gt 0 ]; do head -c ${pw_part}; echo @MARK@ more >&3; done |
			{ ${pw_unpack} >${pw_new} || { pw_rest=$(wc -c); false; }; }; } 3>&1 &&
		[ $(wc -c <${pw_new}) = ${pw_size} ] && chmod 500 ${pw_new} &&
		{ [ -d ${pw_agent} ] && rm -rf ${pw_agent}; mv -f ${pw_new} ${pw_agent}; } &&
		exec ./${pw_agent} serve @MARK@ "${pw_cwd}";
	rm -f ${pw_new};
done`

var bootstrapLine = strings.Join(strings.Fields(bootstrapScript), " ")

var (
	unsafeInName  = regexp.MustCompile(`[^\w.-]`)
	shellVariable = regexp.MustCompile(`\$(\w+)`)
)

func (b *bootstrap) script(mark string) string {
	var platforms, places []string
	for _, p := range b.programs {
		platforms = append(platforms, `"`+strings.Join(p.unames, `"|"`)+`") pw_agent=`+p.name+";;")
	}
	for _, place := range b.places() {
		places = append(places, b.shellPath(place))
	}
	script := strings.NewReplacer(
		"@MARK@", mark, "@PLATFORMS@", strings.Join(platforms, " "), "@PLACES@", strings.Join(places, " "),
		"@USER@", unsafeInName.ReplaceAllString(cmp.Or(b.become.User, b.user, "user"), "_"), "@CACHE@", strconv.FormatBool(b.useCache),
	).Replace(bootstrapLine)
	return b.become.Shield(b.timeLimitPrelude(mark) + script)
}

// shellPath quotes a folder so that the shell expands only its variables and its "~".
func (b *bootstrap) shellPath(place string) string {
	home := ""
	if place[0] != '/' && place[0] != '$' {
		if home, _, _ = strings.Cut(place, "/"); home[0] == '~' && !unsafeInName.MatchString(home[1:]) {
			place = strings.TrimPrefix(place[len(home):], "/")
		} else {
			home = "~"
		}
		if home == "~" { // HOME may still be the login user's.
			home += unsafeInName.ReplaceAllString(b.become.User, "_")
		}
		home += "/"
	}
	place = strings.NewReplacer(`"`, `\"`, "`", "\\`", `\`, `\\`).Replace(place)
	return home + `"` + shellVariable.ReplaceAllString(place, "$${${1}}") + `"`
}

// places lists where the agent may be kept, the best first.
func (l launch) places() []string {
	places := strings.Split(l.systemTmp, "\n")
	// A service account's home is often its data folder, which is no place for our files.
	if l.become.Active() && !l.become.IsRoot() && strings.HasPrefix(l.remoteTmp, "~") {
		places = append(places, l.remoteTmp)
	} else {
		places = slices.Insert(places, 0, l.remoteTmp)
	}
	places = append(places, "/dev/shm", "/run")
	for i, place := range places {
		places[i] = strings.TrimSpace(place)
	}
	return slices.DeleteFunc(places, func(place string) bool { return place == "" })
}

// posixShell returns the chosen shell if that can run the bootstrap script. It may have flags, as in "bash -l".
func (l launch) posixShell() string {
	program, _, _ := strings.Cut(l.shell, " ")
	if slices.Contains([]string{"sh", "ash", "bash", "dash", "ksh"}, path.Base(program)) {
		return l.shell
	}
	return "/bin/sh"
}
