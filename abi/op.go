package abi

// Request is what a guest passes to call, as JSON. Its operations run in order. Neighbouring ones on the target
// share one round trip.
type Request struct {
	Ops []Op `json:"ops"`
}

// Response holds one reply for each operation.
type Response struct {
	Replies []Reply `json:"replies"`
}

// Op is one operation: exactly one of its pointers is set. An operation that the plugin lacks the capability for
// ends the plugin's call, and so does an unreachable target.
type Op struct {
	// Try lets later operations run if this one fails. Otherwise they are answered with CodeSkipped.
	Try bool `json:"try,omitempty"`

	// On the target, with CapRead.
	Stat   *Stat   `json:"stat,omitempty"`
	Read   *Read   `json:"read,omitempty"`
	Walk   *Walk   `json:"walk,omitempty"`
	Glob   *Glob   `json:"glob,omitempty"`
	Expand *Expand `json:"expand,omitempty"`
	Which  *Which  `json:"which,omitempty"`
	IDs    *IDs    `json:"ids,omitempty"`
	System *System `json:"system,omitempty"`
	Space  *Space  `json:"space,omitempty"`

	Preview *Preview `json:"preview,omitempty"`

	// On the target, with CapWrite.
	Write  *Write  `json:"write,omitempty"`
	Mkdir  *Mkdir  `json:"mkdir,omitempty"`
	Temp   *Temp   `json:"temp,omitempty"`
	Link   *Link   `json:"link,omitempty"`
	Change *Change `json:"change,omitempty"`
	Rename *Rename `json:"rename,omitempty"`
	Remove *Remove `json:"remove,omitempty"`

	// On the target, with CapRead and CapWrite.
	ChangeTree *ChangeTree `json:"change_tree,omitempty"`

	// On the target, with CapExecute.
	Exec *Exec `json:"exec,omitempty"`
	Raw  *Raw  `json:"raw,omitempty"`

	// From the target, with CapNetwork.
	HTTP    *HTTP    `json:"http,omitempty"`
	Connect *Connect `json:"connect,omitempty"`

	// Between the controller and the target, with CapRsync, CapController and CapExecute.
	Rsync *Rsync `json:"rsync,omitempty"`

	// On the controller, with CapController. Fetch needs CapRead too.
	Source *Source `json:"source,omitempty"`
	Render *Render `json:"render,omitempty"`
	Fetch  *Fetch  `json:"fetch,omitempty"`
	Save   *Save   `json:"save,omitempty"`

	// In the engine, with CapRead for a path and CapController for a handle.
	Members *Members `json:"members,omitempty"`

	// With no capability.
	Ping      *Ping      `json:"ping,omitempty"`
	Sleep     *Sleep     `json:"sleep,omitempty"`
	Reconnect *Reconnect `json:"reconnect,omitempty"`
	HandOver  *HandOver  `json:"hand_over,omitempty"`
}

// Reply answers one operation. Each operation says which fields it sets.
type Reply struct {
	Error *Error `json:"error,omitempty"`

	File   *File         `json:"file,omitempty"`
	Files  []File        `json:"files,omitempty"`
	Data   []byte        `json:"data,omitempty"`
	Path   string        `json:"path,omitempty"`
	Paths  []string      `json:"paths,omitempty"`
	Owner  *Owner        `json:"owner,omitempty"`
	Exit   *Exit         `json:"exit,omitempty"`
	System *SystemInfo   `json:"system,omitempty"`
	Space  *SpaceInfo    `json:"space,omitempty"`
	HTTP   *HTTPResponse `json:"http,omitempty"`
	Text   *TextInfo     `json:"text,omitempty"`
	Count  int           `json:"count,omitempty"`
}

// Error says why an operation failed.
type Error struct {
	Code Code `json:"code"`
	// Errno is the target's error number, if there was one.
	Errno   int    `json:"errno,omitempty"`
	Message string `json:"message"`
	// Grant is what would have allowed an operation that a narrowed grant does not cover. It is for the user: such
	// an error ends the plugin's call, so no plugin sees it.
	Grant string `json:"grant,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Code sorts errors. Treat one that you don't know as CodeFailed.
type Code string

// The codes.
const (
	CodeFailed     Code = "failed"
	CodeNotFound   Code = "not_found"
	CodeExists     Code = "exists"
	CodePermission Code = "permission"
	CodeTooLarge   Code = "too_large"
	CodeTimeout    Code = "timeout"
	// CodeRejected says that Write.Validate refused the content. Reply.Exit has its output.
	CodeRejected Code = "rejected"
	// CodeUnreachable says that the connection was lost. Only a module with ModuleSpec.Reboots gets it.
	CodeUnreachable Code = "unreachable"
	// CodeUnknown answers an operation that this engine does not have.
	CodeUnknown Code = "unknown"
	// CodeWithheld answers a program or a request that a plan has not carried out, since it might change something.
	CodeWithheld Code = "withheld"
	// CodeSkipped answers an operation after one that failed.
	CodeSkipped Code = "skipped"
)
