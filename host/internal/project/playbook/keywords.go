package playbook

import (
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Keyword is a keyword that inner levels inherit.
type Keyword uint8

// The inherited keywords. When, Tags and Environment add up; of the others the innermost counts.
const (
	AnyErrorsFatal Keyword = iota
	Become
	BecomeExe
	BecomeFlags
	BecomeMethod
	BecomeUser
	CheckMode
	Connection
	Debugger
	DelegateFacts
	DelegateTo
	Diff
	Environment
	IgnoreErrors
	IgnoreUnreachable
	NoLog
	Notify
	Port
	RemoteUser
	RunOnce
	Tags
	Throttle
	Timeout
	When
	keywordCount
	// own marks a keyword that is not stored as a Setting of the Context.
	own = keywordCount
)

// replaces reports whether an inner setting takes the place of an outer one, which it does even if it is null.
func (k Keyword) replaces() bool { return k != own && k != When && k != Tags && k != Environment }

// level is a set of the places where a keyword may stand.
type level uint16

const (
	onPlay level = 1 << iota
	onRole
	onBlock
	onTask
	onHandler
	onInclude
	onImport
	onPlaybookImport

	onWork     = onTask | onImport
	belowPlay  = onRole | onBlock | onWork
	notInclude = onPlay | belowPlay | onPlaybookImport
	everywhere = notInclude | onInclude
)

var levelNames = map[level]string{
	onPlay: "a play", onRole: "a role", onBlock: "a block", onTask: "a task", onInclude: "an include",
	onImport: "an import", onPlaybookImport: "import_playbook",
}

type keyword struct {
	stored Keyword
	places level
	// check tests a value that is not a template, and returns what it should have been.
	check func(any) string
}

var keywords = map[string]keyword{
	"any_errors_fatal":   {AnyErrorsFatal, notInclude, isBool},
	"become":             {Become, notInclude, isBool},
	"become_exe":         {BecomeExe, notInclude, isText},
	"become_flags":       {BecomeFlags, notInclude, isText},
	"become_method":      {BecomeMethod, notInclude, isText},
	"become_user":        {BecomeUser, notInclude, isText},
	"check_mode":         {CheckMode, notInclude, isBool},
	"connection":         {Connection, notInclude, isText},
	"debugger":           {Debugger, everywhere, oneOf("always", "never", "on_failed", "on_unreachable", "on_skipped")},
	"delegate_facts":     {DelegateFacts, belowPlay, isBool},
	"delegate_to":        {DelegateTo, belowPlay, isText},
	"diff":               {Diff, notInclude, isBool},
	"environment":        {Environment, notInclude, nil},
	"ignore_errors":      {IgnoreErrors, everywhere, isBool},
	"ignore_unreachable": {IgnoreUnreachable, notInclude, isBool},
	"no_log":             {NoLog, everywhere, isBool},
	"notify":             {Notify, onBlock | onWork, nil},
	"port":               {Port, notInclude, isInt},
	"remote_user":        {RemoteUser, notInclude, isText},
	"run_once":           {RunOnce, everywhere, isBool},
	"tags":               {Tags, everywhere, isTags},
	"throttle":           {Throttle, notInclude, isInt},
	"timeout":            {Timeout, everywhere, isInt},
	"when":               {When, everywhere &^ onPlay, nil},

	"collections":     {own, everywhere, nil},
	"module_defaults": {own, notInclude, nil},
	"name":            {own, everywhere, nil},
	"vars":            {own, everywhere, nil},

	"always": {own, onBlock, nil},
	"block":  {own, onBlock, nil},
	"rescue": {own, onBlock, nil},

	"action":       {own, onWork | onInclude, nil},
	"args":         {own, onWork | onInclude, nil},
	"async":        {own, onWork, isInt},
	"changed_when": {own, onWork, nil},
	"delay":        {own, onWork, isNumber},
	"failed_when":  {own, onWork, nil},
	"listen":       {own, onHandler, nil},
	"local_action": {own, onWork, nil},
	"loop":         {own, onWork | onInclude, nil},
	"loop_control": {own, onWork | onInclude, nil},
	"poll":         {own, onWork, isInt},
	"register":     {own, onWork | onInclude, nil},
	"retries":      {own, onWork, isInt},
	"until":        {own, onWork, nil},

	"fact_path":           {own, onPlay, isText},
	"force_handlers":      {own, onPlay, isBool},
	"gather_facts":        {own, onPlay, isBool},
	"gather_subset":       {own, onPlay, nil},
	"gather_timeout":      {own, onPlay, isInt},
	"handlers":            {own, onPlay, nil},
	"hosts":               {own, onPlay, nil},
	"max_fail_percentage": {own, onPlay, isPercentage},
	"order":               {own, onPlay, oneOf("inventory", "reverse_inventory", "sorted", "reverse_sorted", "shuffle")},
	"post_tasks":          {own, onPlay, nil},
	"pre_tasks":           {own, onPlay, nil},
	"roles":               {own, onPlay, nil},
	"serial":              {own, onPlay, isSerial},
	"strategy":            {own, onPlay, isText},
	"tasks":               {own, onPlay, nil},
	"user":                {RemoteUser, onPlay, isText},
	"validate_argspec":    {own, onPlay, nil},
	"vars_files":          {own, onPlay, nil},
	"vars_prompt":         {own, onPlay, nil},
}

func keywordNames(place level) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(keywords)), func(name string) bool {
		return keywords[name].places&place == 0
	})
}

// CheckValue returns an error unless a final value suits a keyword.
func CheckValue(name string, v any, pos diag.Pos) error {
	check := keywords[name].check
	if check == nil || v == nil || value.IsRaw(v) {
		return nil
	}
	if want := check(v); want != "" {
		return diag.Errorf(pos, "%s must be %s, not %s", name, want, value.Repr(v))
	}
	return nil
}

var keywordName = func() (names [keywordCount + 1]string) {
	for name, known := range keywords {
		if name != "user" {
			names[known.stored] = name
		}
	}
	return names
}()

func (k Keyword) String() string { return keywordName[k] }

func unless(ok bool, want string) string {
	if ok {
		return ""
	}
	return want
}

func isBool(v any) string {
	_, ok := value.Boolean(v)
	return unless(ok, "true or false")
}

func isInt(v any) string {
	_, ok := value.Int(v)
	return unless(ok, "a whole number")
}

func isNumber(v any) string {
	_, ok := value.Float(v)
	return unless(ok, "a number")
}

func isText(v any) string {
	_, isList := value.Seq(v)
	_, isMap := v.(*value.Map)
	return unless(!isList && !isMap, "text")
}

func isTags(v any) string {
	_, isMap := v.(*value.Map)
	return unless(!isMap, "a tag or a list of tags")
}

// Percentage reads a number that may end in a percent sign.
func Percentage(v any) (float64, bool) {
	if text, ok := v.(string); ok {
		v = strings.TrimSuffix(strings.TrimSpace(text), "%")
	}
	return value.Float(v)
}

func isPercentage(v any) string {
	_, ok := Percentage(v)
	return unless(ok, "a percentage")
}

func isSerial(v any) string {
	sizes, ok := value.Seq(v)
	if !ok {
		sizes = []any{v}
	}
	return unless(!slices.ContainsFunc(sizes, func(size any) bool { return isPercentage(size) != "" }),
		"a number, a percentage, or a list of them")
}

func oneOf(choices ...string) func(any) string {
	return func(v any) string {
		text, _ := v.(string)
		return unless(slices.Contains(choices, text), "one of "+strings.Join(choices, ", "))
	}
}
