// The inventory plugin paged_api lists the machines of a paged HTTP API.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/function"
)

type args struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

type page struct {
	Results []machine `json:"results"`
	Next    string    `json:"next"`
}

type machine struct {
	Name    string           `json:"name"`
	Address string           `json:"address"`
	Role    string           `json:"role"`
	Labels  *function.Object `json:"labels"`
}

func run(c *function.Call, listing *function.Listing, a args) error {
	at, err := url.Parse(a.URL)
	for seen := map[string]bool{}; err == nil; {
		if seen[at.String()] {
			return errors.New("the pages go round in a circle")
		}
		seen[at.String()] = true
		var p page
		if err := fetch(c, at, a.Token, &p); err != nil {
			return err
		}
		for _, m := range p.Results {
			add(listing, m)
		}
		if p.Next == "" {
			return nil
		}
		at, err = at.Parse(p.Next) // The grant keeps this, and so the token, to the hosts that the user has named.
	}
	return err
}

func fetch(c *function.Call, at *url.URL, token string, into *page) error {
	const statusOK = 200
	request := abi.HTTP{URL: at.String(), Redirects: abi.RedirectSafe}
	if token != "" {
		request.Headers = []abi.Header{{Name: "Authorization", Value: "Bearer " + token}}
	}
	response, body, err := c.HTTP(request)
	if err != nil {
		return err
	}
	if response.Status != statusOK {
		return fmt.Errorf("%s answered %d %s", at.Redacted(), response.Status, response.Reason)
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("%s is not a page of machines: %w", at.Redacted(), err)
	}
	if into.Results == nil {
		return fmt.Errorf("%s has no results", at.Redacted())
	}
	return nil
}

func add(listing *function.Listing, m machine) {
	vars := new(function.Object)
	if m.Address != "" {
		vars.Set("ansible_host", m.Address)
	}
	if m.Labels == nil {
		m.Labels = new(function.Object)
	}
	var groups []string
	if m.Role != "" {
		groups = []string{m.Role}
	}
	listing.AddHost(m.Name, groups, vars.Set("labels", m.Labels))
}

func init() { function.Inventory("paged_api", run) }

func main() {}
