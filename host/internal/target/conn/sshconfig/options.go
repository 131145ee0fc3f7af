package sshconfig

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// honoured are the options that the built-in client follows.
var honoured = names(`addressfamily batchmode bindaddress casignaturealgorithms certificatefile ciphers clearallforwardings connectionattempts
	connecttimeout forwardagent globalknownhostsfile hashknownhosts hostkeyalgorithms hostkeyalias hostname identitiesonly
	identityagent identityfile kbdinteractiveauthentication kexalgorithms macs nohostauthenticationforlocalhost
	passwordauthentication port preferredauthentications proxycommand proxyjump pubkeyacceptedalgorithms pubkeyauthentication
	requiredrsasize sendenv serveralivecountmax serveraliveinterval setenv stricthostkeychecking user userknownhostsfile`)

// idle are the options that change nothing in what a run does, or that matter only to OpenSSH's client.
var idle = names(`addkeystoagent channeltimeout checkhostip cipher compression compressionlevel
	controlmaster controlpath controlpersist enableescapecommandline enablesshkeysign escapechar exitonforwardfailure
	fingerprinthash forwardx11timeout forwardx11trusted gatewayports gssapiauthentication gssapiclientidentity
	gssapikexalgorithms gssapirenewalforcesrekey gssapiserveridentity
	gssapitrustdns hostbasedacceptedalgorithms ignoreunknown ipqos kbdinteractivedevices localcommand loglevel logverbose
	numberofpasswordprompts obscurekeystroketiming permitremoteopen protocol rekeylimit requesttty rsaauthentication
	securitykeyprovider streamlocalbindmask streamlocalbindunlink syslogfacility tcpkeepalive tunneldevice updatehostkeys
	usekeychain useroaming verifyhostkeydns visualhostkey warnweakcrypto xauthlocation`)

// canonical are the options that ssh itself must work out.
var canonical = names(`canonicaldomains canonicalizefallbacklocal canonicalizehostname canonicalizemaxdots
	canonicalizepermittedcnames tag`)

// openSSHOnly are the options that take OpenSSH's client, unless they are switched off.
var openSSHOnly = []string{
	"BindInterface", "DynamicForward", "ForwardX11", "GSSAPIDelegateCredentials", "GSSAPIKeyExchange", "HostbasedAuthentication",
	"KnownHostsCommand", "LocalForward", "PKCS11Provider", "PermitLocalCommand", "ProxyUseFdpass", "RemoteForward",
	"RevokedHostKeys", "Tunnel",
}

// refused are the options with which no client can run a task, unless they are switched off.
var refused = []string{"ForkAfterAuthentication", "RemoteCommand", "SessionType", "StdinNull"}

var (
	formerNames = map[string]string{
		"challengeresponseauthentication": "kbdinteractiveauthentication", "keepalive": "tcpkeepalive",
		"pubkeyacceptedkeytypes": "pubkeyacceptedalgorithms", "hostbasedkeytypes": "hostbasedacceptedalgorithms",
	}
	// repeatable options add up. Of any other, the first value counts.
	repeatable = names("certificatefile identityfile sendenv")
	// severalWords are the options that ssh -G prints as a list on one line.
	severalWords = names("globalknownhostsfile userknownhostsfile")

	yesNo   = names("yes no true false")
	choices = map[string]map[string]bool{
		"addressfamily": names("any inet inet6"), "batchmode": yesNo, "clearallforwardings": yesNo, "hashknownhosts": yesNo,
		"identitiesonly": yesNo, "kbdinteractiveauthentication": yesNo, "nohostauthenticationforlocalhost": yesNo,
		"passwordauthentication": yesNo, "pubkeyauthentication": names("yes no true false unbound host-bound"),
		"stricthostkeychecking": names("yes no true false off ask accept-new"),
	}
	numbers   = names("connectionattempts port requiredrsasize serveralivecountmax")
	durations = names("connecttimeout serveraliveinterval")
)

func names(list string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(list) {
		set[name] = true
	}
	return set
}

func isKnown(name string) bool {
	same := func(other string) bool { return strings.EqualFold(other, name) }
	return honoured[name] || idle[name] || canonical[name] || slices.ContainsFunc(openSSHOnly, same) || slices.ContainsFunc(refused, same)
}

// options holds each option's words, under its name in lower case.
type options map[string][]string

// splitLine parts "Name value" or "Name=value".
func splitLine(line string) (name, rest string) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line+" ", " \t=")
	name = strings.ToLower(line[:end])
	if current, ok := formerNames[name]; ok {
		name = current
	}
	return name, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line[end:]), "="))
}

// parse sets an option from its text in a file or after -o.
func (o options) parse(name, text string) error {
	words := []string{text}
	if !strings.HasSuffix(name, "command") {
		var err error
		if words, err = splitWords(text); err != nil {
			return fmt.Errorf("the SSH option %s: %w", name, err)
		}
	}
	if len(words) == 0 || text == "" {
		return fmt.Errorf("the SSH option %s has no value", name)
	}
	_, notNumber := strconv.ParseUint(words[0], 10, 16)
	_, isDuration := parseDuration(words[0])
	if choices[name] != nil && !choices[name][strings.ToLower(words[0])] || numbers[name] && notNumber != nil || durations[name] && !isDuration {
		return fmt.Errorf("the SSH option %s cannot be %q", name, words[0])
	}
	o.set(name, words...)
	return nil
}

// splitWords splits a value, up to a comment.
func splitWords(text string) ([]string, error) {
	if before, _, found := strings.Cut(strings.ReplaceAll(" "+text, "\t#", " #"), " #"); found {
		if words, err := shellwords.Split(before); err == nil {
			return words, nil
		}
	}
	return shellwords.Split(text)
}

func (o options) set(name string, words ...string) {
	rival := map[string]string{"proxyjump": "proxycommand", "proxycommand": "proxyjump"}[name]
	if repeatable[name] || o[name] == nil && o[rival] == nil {
		o[name] = append(o[name], words...)
	}
}

func (o options) first(name string) string {
	if len(o[name]) == 0 {
		return ""
	}
	return o[name][0]
}

func (o options) isOff(name string) bool {
	return slices.Contains([]string{"", "no", "false", "none", "default"}, strings.ToLower(o.first(name)))
}

// check refuses what keeps ssh from running a command.
func (o options) check() error {
	for _, name := range refused {
		lower := strings.ToLower(name)
		if !o.isOff(lower) || name == "SessionType" && o.first(lower) == "none" {
			return fmt.Errorf("the SSH option %s keeps tasks from running; switch it off in ssh_common_args", name)
		}
	}
	return nil
}

func (o options) needsSSH() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(o)), func(name string) bool { return canonical[name] })
}
