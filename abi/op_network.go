package abi

import "strings"

// HTTP makes a request from the target, and answers in Reply.HTTP. A status such as 404 is no error. The response's
// body is in Reply.Data, unless Beside or Discard takes it.
type HTTP struct {
	// URL starts with http:// or https://.
	URL string `json:"url"`
	// Method defaults to GET.
	Method  string   `json:"method,omitempty"`
	Headers []Header `json:"headers,omitempty"`
	// Looks is as in Exec. It does not count together with Beside.
	Looks bool `json:"looks,omitempty"`
	// The request's body is Data, a Handle, or the target's file From, which needs CapRead.
	Data   []byte `json:"data,omitempty"`
	Handle int    `json:"handle,omitempty"`
	From   string `json:"from,omitempty"`

	// User and Password answer a basic or digest challenge. With Basic they are sent without waiting for one.
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
	Basic    bool   `json:"basic,omitempty"`
	// Netrc takes credentials from the acting user's .netrc, if there is no User. They take the place of an
	// Authorization header. It needs CapRead.
	Netrc bool `json:"netrc,omitempty"`
	// Redirects says which are followed. Each is checked as a request of its own, and credentials never follow one
	// to another host or port, or from https to http.
	Redirects Redirects `json:"redirects,omitempty"`

	// Insecure accepts any certificate.
	Insecure bool `json:"insecure,omitempty"`
	// CA is a PEM file, or a folder of them, that is trusted in place of the system's. Cert and Key are the client's
	// PEM files; Cert may hold both. All are on the target, and need CapRead.
	CA   string `json:"ca,omitempty"`
	Cert string `json:"cert,omitempty"`
	Key  string `json:"key,omitempty"`
	// Ciphers limits TLS 1.2 to these suites, by IANA's or OpenSSL's names, or by OpenSSL's expressions.
	Ciphers []string `json:"ciphers,omitempty"`
	// NoProxy ignores http_proxy and https_proxy in the task's environment.
	NoProxy bool `json:"no_proxy,omitempty"`
	// Socket is a Unix socket that is called in place of the URL's host. It needs CapWrite.
	Socket string `json:"socket,omitempty"`
	// TimeoutMS, if set, gives up with CodeTimeout when the server has been silent for so long.
	TimeoutMS int64 `json:"timeout_ms,omitempty"`

	// Decompress undoes a Content-Encoding of gzip.
	Decompress bool `json:"decompress,omitempty"`
	// Beside streams the body of a 2xx response to a new private file in this path's folder, and names that file in
	// Reply.Path. It needs CapWrite. The engine removes the file if it is still there when the module ends.
	Beside string `json:"beside,omitempty"`
	// Discard reads the body of a 2xx response only for its size and checksums.
	Discard bool `json:"discard,omitempty"`
	// Checksums names digests of the body, as Stat.Checksum does.
	Checksums []string `json:"checksums,omitempty"`
}

// Header is one line of a request's or response's head, or a cookie.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Once keeps a request's header from following any redirect.
	Once bool `json:"once,omitempty"`
}

// Redirects is a policy for following redirects. The zero value follows none.
type Redirects string

// The policies.
const (
	// RedirectSafe follows those of GET and HEAD requests.
	RedirectSafe Redirects = "safe"
	// RedirectPost also follows those that turn a POST into a GET.
	RedirectPost Redirects = "post"
	RedirectAll  Redirects = "all"
)

// HTTPResponse is the answer to HTTP.
type HTTPResponse struct {
	Status int `json:"status"`
	// Reason is the text after the status, such as "Not Found".
	Reason string `json:"reason,omitempty"`
	// URL is the one that answered, and Redirects how many led there.
	URL       string `json:"url"`
	Redirects int    `json:"redirects,omitempty"`
	// Headers are sorted by name, in lower case.
	Headers []Header `json:"headers,omitempty"`
	// Cookies are those that were set on the way.
	Cookies []Header `json:"cookies,omitempty"`
	// Size is the body's. Checksums has a digest in hex for each one that was asked for.
	Size      int64    `json:"size,omitempty"`
	Checksums []string `json:"checksums,omitempty"`
}

// Header returns the values of a header, joined by commas.
func (r *HTTPResponse) Header(name string) string {
	var values []string
	for _, header := range r.Headers {
		if strings.EqualFold(header.Name, name) {
			values = append(values, header.Value)
		}
	}
	return strings.Join(values, ", ")
}

// Connect opens a TCP connection from the target, sends nothing, and closes it. Failing to connect is an error.
// With no Port, it only looks up the host's addresses, in Reply.Paths.
type Connect struct {
	Host string `json:"host"`
	Port int    `json:"port"`
	// TimeoutMS, if set, gives up connecting with CodeTimeout.
	TimeoutMS int64 `json:"timeout_ms,omitempty"`
	// ListenMS, if set, returns in Reply.Data what the server says within so long.
	ListenMS int64 `json:"listen_ms,omitempty"`
}

// Rsync synchronises the controller path that an option names with Path on the target. The engine runs rsync on both
// sides and joins the two over its own connection. In a delegated task, the delegate takes the controller's place.
// Reply.Exit is how rsync ended, and Reply.Paths its command line. In check mode it is a dry run.
type Rsync struct {
	Option string `json:"option"`
	Path   string `json:"path"`
	// Pull copies from the target. Option must then be writable.
	Pull bool `json:"pull,omitempty"`
	// Flags are long options of rsync, each with its value after =. One that could name a program or another path
	// on the controller ends the call.
	Flags []string `json:"flags,omitempty"`
	// UserFlags names a list option. What the task gave it is passed to rsync as the user wrote it.
	UserFlags string `json:"user_flags,omitempty"`
	// Program is a shell command that starts rsync on the target.
	Program string `json:"program,omitempty"`
}
