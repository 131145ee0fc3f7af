package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/internal/weburl"
)

// login is a user and a password, a token, or what an OpenID server at authURL exchanges for a token.
type login struct {
	user, password, token           string
	authURL, clientID, clientSecret string
}

// request returns a GET. It has the server's credentials only if it goes to the server's own scheme, host and port,
// wherever the URL came from. Package visit keeps them from following a redirect elsewhere.
func (s *Server) request(ctx context.Context, to string) (abi.HTTP, error) {
	op := abi.HTTP{URL: to, Netrc: true}
	// A login in the URL itself is sent at once, since not every server asks for it.
	op.Basic = true
	own, other := weburl.Split(s.URL), weburl.Split(to)
	if own.Scheme != other.Scheme || !strings.EqualFold(own.Hostname(), other.Hostname()) || own.Port() != other.Port() {
		return op, nil
	}
	authorization, err := s.authorization(ctx)
	if authorization != "" {
		op.Headers, op.Netrc = []abi.Header{{Name: "Authorization", Value: authorization}}, false
	}
	return op, err
}

func (s *Server) authorization(ctx context.Context) (string, error) {
	switch l := s.login; {
	case l.user != "":
		return request.BasicAuthorization(l.user, l.password), nil
	case l.authURL != "":
		return s.bearer(ctx)
	case l.token != "":
		return "Token " + l.token, nil
	}
	return "", nil
}

func (s *Server) bearer(ctx context.Context) (string, error) {
	s.accessMu.Lock()
	defer s.accessMu.Unlock()
	if time.Now().Before(s.accessEnd) {
		return "Bearer " + s.access, nil
	}
	l := s.login
	form := url.Values{"client_id": {l.clientID}, "grant_type": {"refresh_token"}, "refresh_token": {l.token}}
	if l.clientSecret != "" {
		form = url.Values{"client_id": {l.clientID}, "grant_type": {"client_credentials"}, "client_secret": {l.clientSecret}, "scope": {"api.console"}}
	}
	answer := struct {
		Token   string `json:"access_token"`
		Seconds int    `json:"expires_in"`
	}{Seconds: 300}
	err := s.decode(ctx, abi.HTTP{
		URL: l.authURL, Method: http.MethodPost, Data: []byte(form.Encode()),
		Headers: []abi.Header{{Name: "Content-Type", Value: "application/x-www-form-urlencoded"}},
	}, &answer)
	if err == nil && answer.Token == "" {
		err = errors.New("its auth_url gave no access token")
	}
	if err != nil {
		return "", fmt.Errorf("cannot log in to %s: %s", s.URL, err.Error()) // Its 404 must not pass for a missing collection.
	}
	s.secret(answer.Token)
	s.access, s.accessEnd = answer.Token, time.Now().Add(time.Duration(answer.Seconds)*time.Second*9/10)
	return "Bearer " + s.access, nil
}
