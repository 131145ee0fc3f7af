package request

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// serve answers each connection with a fixed text, and passes on the heads that it gets. It hangs up on TLS.
func serve(t *testing.T, answer string) (address string, heads chan string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	heads = make(chan string, 10)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var head string
			in := bufio.NewReader(conn)
			if first, _ := in.Peek(1); string(first) != "\x16" {
				for line, _ := in.ReadString('\n'); len(line) > 2; line, _ = in.ReadString('\n') {
					head += line
				}
				heads <- head
				_, _ = io.WriteString(conn, answer)
			}
			conn.Close()
		}
	}()
	return listener.Addr().String(), heads
}

// get returns the body and the header X-A, or the error.
func get(t *testing.T, op abi.HTTP, env map[string]string) string {
	client := Client{Env: func(name string) (string, bool) { return env[name], env[name] != "" }}
	response, body, err := client.Send(t.Context(), &op, nil, 0)
	if err != nil {
		return "error: " + err.Error()
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	if err != nil {
		return "error: " + err.Error()
	}
	return string(content) + response.Header("x-a")
}

func TestSloppyResponses(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	for _, c := range []struct{ answer, want string }{
		{ok + "Transfer-Encoding: identity\r\nContent-Length: 2\r\n\r\nok", "ok"},
		{ok + "Stray line\r\nX Frame: a\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\nok, more", "ok"},
		{ok + "Content-Length: many\r\nX-A: caf\xe9\r\n\tau lait\r\n\r\nok ", "ok café au lait"},
		{"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0  200\n\nok", "ok"},
		{ok + "Transfer-Encoding: Chunked\r\nContent-Length: 1\r\n\r\n2\r\nok\r\n0\r\n\r\n", "ok"},
		{ok + "Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n", "error: unexpected EOF"},
		{ok + "Content-Length: 3\r\n\r\nok", "error: unexpected EOF"},
		{"", "error: the server closed the connection without a response"},
		{"SSH-2.0\r\n", `error: the server does not speak HTTP: it said "SSH-2.0"`},
		{ok + strings.Repeat("A: b\r\n", maxHead/5), "error: the response's headers are larger than 1 MiB"},
	} {
		address, _ := serve(t, c.answer)
		if got := get(t, abi.HTTP{URL: "http://" + address}, nil); got != c.want {
			t.Errorf("%.100q gave %q, want %q", c.answer, got, c.want)
		}
	}
}

func TestWhatIsSent(t *testing.T) {
	address, heads := serve(t, "HTTP/1.1 403 No\r\n\r\n")
	login := func(user, password string) string {
		return "Proxy-Authorization: " + BasicAuthorization(user, password)
	}
	for _, c := range []struct {
		url, proxy string
		want       []string
	}{
		{"http://" + address + "//q/%2F/a|b/../100%?{x}#f", "", []string{"GET //q/%2F/a|b/../100%?{x} HTTP/1.1", "X-A: caf\xe9"}},
		{"http://localhost/%2F|", "http://me:p#s/^%21@" + address + "/", []string{"GET http://localhost/%2F| HTTP/1.1", login("me", "p#s/^!")}},
		{"https://localhost/", `CORP\me:a@b@` + address, []string{"CONNECT localhost:443 HTTP/1.1", login(`CORP\me`, "a@b")}},
		{"https://localhost/", "https://" + address, []string{"CONNECT localhost:443 HTTP/1.1"}},
	} {
		op := abi.HTTP{URL: c.url, Insecure: true, Headers: []abi.Header{{Name: "x-a", Value: "café"}}}
		result := get(t, op, map[string]string{"http_proxy": c.proxy, "HTTPS_PROXY": c.proxy})
		if len(heads) != 1 {
			t.Fatalf("%s through %q made %d requests: %s", c.url, c.proxy, len(heads), result)
		}
		lines := strings.Split(<-heads, "\r\n")
		for _, line := range c.want {
			if !slices.Contains(lines, line) {
				t.Errorf("%s through %q sent %q, without %q", c.url, c.proxy, lines, line)
			}
		}
	}
	for _, header := range []abi.Header{{Name: "A", Value: "b\r\nC: d"}, {Name: "A\nB"}} {
		if got := get(t, abi.HTTP{URL: "http://" + address, Headers: []abi.Header{header}}, nil); len(heads) > 0 {
			t.Errorf("%v was sent, and gave %q", header, got)
		}
	}
}

func TestSOCKS(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for _, turn := range [][2]string{
			{"\x05\x01\x00", "\x05\x00"},
			{"\x05\x01\x00\x03\x09localhost\x00\x50", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"},
			{"GET /a HTTP/1.1", "HTTP/1.1 200 OK\r\n\r\nok"},
		} {
			said := make([]byte, 1024)
			if n, _ := conn.Read(said); !strings.HasPrefix(string(said[:n]), turn[0]) {
				return
			}
			_, _ = io.WriteString(conn, turn[1])
		}
	}()
	if got := get(t, abi.HTTP{URL: "http://localhost/a"}, map[string]string{"http_proxy": "socks5://" + listener.Addr().String()}); got != "ok" {
		t.Error(got)
	}
}

func TestNetrc(t *testing.T) {
	entries := parseNetrc("# machine no login no\r\nmachine A login a password \"two words\" # login no\nmacdef init\nlogin no\n\n" +
		"machine b\n user b account default\n password #x\\ y\\\"\ndefault login c password machine")
	for machine, want := range map[string]netrcEntry{"a": {"a", "two words"}, "b": {"b", `#x y"`}, "": {"c", "machine"}, "no": {}} {
		if entries[machine] != want {
			t.Errorf("%q has %q, want %q", machine, entries[machine], want)
		}
	}
}

func TestCipherSuites(t *testing.T) {
	got, _ := cipherSuites([]string{"ECDHE-RSA-AES128-SHA256:AES256-SHA", "DHE-RSA-AES128-SHA", "TLS_RSA_WITH_AES_128_CBC_SHA"})
	want := []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256, tls.TLS_RSA_WITH_AES_256_CBC_SHA, tls.TLS_RSA_WITH_AES_128_CBC_SHA}
	if !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
	for _, expression := range []string{"HIGH", "AES256-SHA:!aNULL", "ECDH+AESGCM", "-AES256-SHA"} {
		if _, known := cipherSuites([]string{expression}); known {
			t.Errorf("%s was not left to OpenSSL", expression)
		}
	}
}

// serveTLS starts OpenSSL's server with one suite, and returns its port. Its page names the suite that was agreed on.
func serveTLS(t *testing.T, pem, suite string) string {
	server := exec.CommandContext(t.Context(), "openssl", "s_server", "-accept", "127.0.0.1:0", "-www", "-tls1_2", "-cert", pem, "-cipher", suite)
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if port, found := strings.CutPrefix(lines.Text(), "ACCEPT 127.0.0.1:"); found {
			return port
		}
	}
	t.Fatal("the server did not start")
	return ""
}

func TestOlderTLS(t *testing.T) {
	testneed.Program(t, "openssl")
	made, err := exec.Command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "-", "-subj", "/CN=localhost").Output()
	pem := filepath.Join(t.TempDir(), "server.pem")
	if err == nil {
		err = os.WriteFile(pem, made, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, suite := range []string{"AES256-GCM-SHA384", "DHE-RSA-AES256-GCM-SHA384", "ECDHE-RSA-AES256-SHA384"} {
		port := serveTLS(t, pem, suite)
		for _, c := range []struct {
			host string
			op   abi.HTTP
			want string
		}{
			{"localhost", abi.HTTP{CA: pem, Cert: pem}, "Cipher is " + suite},
			{"127.0.0.1", abi.HTTP{Insecure: true, Ciphers: []string{"HIGH", "!aNULL"}}, "Cipher is " + suite},
			{"localhost", abi.HTTP{Insecure: true, Ciphers: []string{"AES128-SHA"}}, "error: "},
			{"localhost", abi.HTTP{}, "error: " + errUntrusted.Error()},
			{"127.0.0.1", abi.HTTP{CA: pem}, "error: " + errUntrusted.Error()},
		} {
			c.op.URL = "https://" + c.host + ":" + port
			if got := get(t, c.op, nil); !strings.Contains(got, c.want) {
				t.Errorf("with %s, %+v gave %.300q, want %q", suite, c.op, got, c.want)
			}
		}
	}
}
