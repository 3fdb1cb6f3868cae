package admin

import (
	"strings"
	"testing"
)

func TestErrorPattern(t *testing.T) {
	for text, want := range map[string]string{
		"order 88123: timeout after 1.5s":                  "order #: timeout after #",
		"order 503 is unknown":                             "order # is unknown",
		"hook-7: status 503":                               "#: status 503",
		"POST /hooks/12: 410 Gone":                         "POST /hooks/#: 410 Gone",
		"HTTP/1.1 429":                                     "HTTP/# 429",
		"ERROR: duplicate key (SQLSTATE 23505)":            "ERROR: duplicate key (SQLSTATE 23505)",
		"dial tcp 10.0.0.7:5432: connection refused":       "dial tcp #:#: connection refused",
		"no user ann@example.com":                          "no user #",
		"job abcdefab-12cd-abcd-abcd-abcdefabcdef failed.": "job # failed.",
		"订单88123不存在":                                       "订单#不存在",
		"\n panic: nil map\r\ngoroutine 7":                 "panic: nil map",
		"a\tb\x00\xff":                                     "a b \ufffd",
		" ":                                                "(no error)",
		strings.Repeat("é", 96) + " 410 Gone":              strings.Repeat("é", 96) + " 410 Gon",
		"x" + strings.Repeat("é", 1<<20) + " is far too long an 1": "x" + strings.Repeat("é", 99) + "\ufffd",
	} {
		if got := errorPattern(text); got != want {
			t.Errorf("%.80q has the pattern %q, want %q", text, got, want)
		}
		if !errorLike(want)(text) || !errorLike(text)(text) || errorLike(want)("another") {
			t.Errorf("%q does not select just %.80q", want, text)
		}
	}
}
