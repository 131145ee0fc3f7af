package web

import (
	"testing"
)

func TestListedDigest(t *testing.T) {
	for list, want := range map[string]string{
		"aa\n":                                   "aa",
		"aa  other\nbb  app.tgz\n":               "bb",
		"aa *app.tgz\r\n":                        "aa",
		"aa\t./app.tgz":                          "aa",
		"SHA256 (a) = aa\nSHA256 (app.tgz) = bb": "bb",
		"aa  my-app.tgz\nbb  app.tgz.sig\n":      "",
		"":                                       "",
	} {
		if got := listedDigest(list, "app.tgz"); got != want {
			t.Errorf("%q gave %q, want %q", list, got, want)
		}
	}
}
