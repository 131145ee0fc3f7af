package galaxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testgalaxy"
)

// Each server's storage fails the test if it is sent credentials.
func TestEachServerGetsOnlyItsOwnCredentials(t *testing.T) {
	p := newProject(t)
	hub, basic, open := testgalaxy.New(t), testgalaxy.New(t), testgalaxy.New(t)
	p.Token, hub.Token, basic.Token = "Token first", "Bearer access", "Basic dTpw"
	open.Before = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("credentials reached %s", r.URL)
		}
		return false
	}
	// A page may lead to another host, too.
	p.Before = func(w http.ResponseWriter, r *http.Request) bool {
		paged := r.URL.Path == "/api/v3/collections/acme/open/versions/"
		if paged {
			fmt.Fprintf(w, `{"data": [], "links": {"next": %q}}`, open.URL+r.URL.Path)
		}
		return paged
	}
	sso := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("refresh_token") == "offline" && r.PostFormValue("client_id") == "cloud-services" {
			fmt.Fprint(w, `{"access_token": "access", "expires_in": 900}`)
		}
	}))
	defer sso.Close()
	p.write("ansible.cfg", fmt.Sprintf("[galaxy]\nserver_list = own, hub, basic\n[galaxy_server.own]\nurl = %s\n"+
		"[galaxy_server.hub]\nurl = %s/api/\ntoken = offline\nauth_url = %s\n[galaxy_server.basic]\nurl = %s\nusername = u\npassword = p\n",
		p.URL, hub.URL, sso.URL, basic.URL))
	p.env["ANSIBLE_GALAXY_SERVER_OWN_TOKEN"] = "first"
	p.AddCollection("acme.own", "1.0.0", nil, "acme.hub", "*", "acme.open", "*")
	hub.AddCollection("acme.hub", "1.0.0", nil)
	basic.AddCollection("acme.open", "1.0.0", nil)
	open.AddCollection("acme.open", "1.0.0", nil)
	open.AddCollection("acme.named", "1.0.0", nil)
	basic.AddRole("acme.motd", "1", nil)
	p.require("roles: [acme.motd]\ncollections: [acme.own, {name: acme.named, source: '" + open.URL + "'}]")
	const want = "acme.motd:1 acme.hub:1.0.0 acme.named:1.0.0 acme.open:1.0.0 acme.own:1.0.0"
	p.install(Request{}, want)
	p.install(Request{Force: true}, want)
	if pins := p.read("requirements.lock"); strings.Contains(pins, "first") || strings.Contains(pins+p.said, "signature") {
		t.Errorf("a secret is in:\n%s%s", pins, p.said)
	}
	p.env["ANSIBLE_GALAXY_SERVER_OWN_TOKEN"] = "wrong"
	p.refuse(Request{Force: true}, "401 Unauthorized: No valid credentials")
}

func TestSecretsInURLsAreNotStored(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.Token = "Basic dTpodXNo"
	url := strings.Replace(p.URL, "//", "//u:hush@", 1) + "/download/"
	p.require("roles: ['" + url + "acme-motd-1.0.0.tar.gz?token=hush']\ncollections: ['" + url + "acme-db-1.0.0.tar.gz?token=hush']")
	p.install(Request{}, "acme-motd-1.0.0: acme.db:1.0.0")
	if all := p.said + p.read("requirements.lock") + p.read("roles/acme-motd-1.0.0/meta/.galaxy_install_info"); strings.Contains(all, "hush") {
		t.Error(all)
	}
}

func TestRequestsAreRepeated(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.require("collections: [acme.db]")
	seen := map[string]int{}
	p.Before = func(w http.ResponseWriter, r *http.Request) bool {
		seen[r.URL.Path]++
		switch {
		case seen[r.URL.Path] > 1:
			return false
		case strings.HasPrefix(r.URL.Path, "/download"):
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, "cut short")
		case r.URL.Path == "/api/":
			panic(http.ErrAbortHandler)
		case r.URL.Path == "/":
			w.WriteHeader(http.StatusBadGateway)
		default:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return true
	}
	p.install(Request{}, "acme.db:1.0.0")
}

func TestAMirrorServesALock(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.require(everything)
	p.must(p.try(Request{}))
	p.Close()
	p.clear()
	p.Server = testgalaxy.New(t)
	p.publish("1.0.0")
	p.env["ANSIBLE_GALAXY_SERVER"] = p.URL
	p.install(Request{Locked: true}, "acme.motd:1.0.0 acme.base:1.0.0 acme.db:1.0.0 acme.web:1.0.0")
}
