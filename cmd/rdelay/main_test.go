package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rdelay/rdelay/internal/frontend"
)

func TestTheDemoNeedsOnlyGo(t *testing.T) {
	t.Setenv("REDIS_URL", "not a URL")
	var stdout, stderr strings.Builder
	if code := (&app{stdout: &stdout, stderr: &stderr}).run(t.Context(), []string{"demo"}); code != exitOK {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	var closed []string
	for line := range strings.Lines(stdout.String()) {
		if strings.Contains(line, "closed unpaid") {
			closed = append(closed, strings.Fields(line)[1])
		}
	}
	if diff := cmp.Diff([]string{"order-3", "order-1", "order-4"}, closed); diff != "" {
		t.Errorf("closed orders (-want +got):\n%s", diff)
	}
}

func TestPayloadsAreShownReadablyAndSafely(t *testing.T) {
	for payload, want := range map[string]string{
		"order-42":                           "text order-42",
		"订单 😀":                               "text 订单 😀",
		"":                                   `text ""`,
		" padded":                            `text " padded"`,
		"two\nlines":                         `text "two\nlines"`,
		"\u202ereversed":                     `text "\u202ereversed"`,
		`{"a":1}`:                            `json {"a":1}`,
		`{"@class":"a.B"}`:                   `jackson {"@class":"a.B"}`,
		"\x03order-4\xb2":                    "kryo order-42",
		"\x03\x1b[\xcd":                      `kryo "\x1b[M"`,
		"\x01\x00a.\xc2\x02":                 `kryo a.B`,
		"\x01\x00a.\xc2\x02order-4\xb2":      `kryo a.B "order-42"`,
		"\x01\x00\x84a\u202eB":               `kryo "a\u202eB"`,
		"\x09\x54":                           "kryo 42",
		"\x00":                               "kryo null",
		"\x04\x01":                           "marshalling null",
		"\x82\xa6@class\xa3a.B\xa1n\xa1\x1b": `msgpack {"n":"\u001b","@class":"a.B"}`,
		"\x00\x00\x00\x02\x20\x09\x54":       "lz4+kryo 42",
		"\xa2hi":                             "msgpack hi",
		"\x04\x3e\x02hi":                     "marshalling hi",
		"\xac\xed\x00\x05t":                  `serialization "\xac\xed\x00\x05t"`,
		"\x1b[2J\xff\xc2\x9b0":               `unknown "\x1b[2J\xff\u009b0"`,
	} {
		described := frontend.Describe(nil, []byte(payload))
		if got := described.Codec + " " + described.String(); got != want {
			t.Errorf("%q: got %s, want %s", payload, got, want)
		}
	}
}

func TestJSONHasNoControlCodesAndLosesNothing(t *testing.T) {
	var line strings.Builder
	err := printJSON(&line, "<é>\x7f\u009b\U000e0001")
	if want := `"<é>\u007f\u009b\udb40\udc01"` + "\n"; err != nil || line.String() != want {
		t.Errorf("got %s and %v, want %s", &line, err, want)
	}
}
