package sniff

import "testing"

func TestCompressedBlocksMustAddUp(t *testing.T) {
	for _, c := range []struct {
		what, payload string
		format        Format
		want          bool
	}{
		{"literals", "\x00\x00\x00\x03\x30abc", LZ4, true},
		{"a match", "\x00\x00\x00\x08\x21ab\x02\x00\x10c", LZ4, true},
		{"a long match", "\x00\x00\x01\x15\x1fa\x01\x00\xff\x01\x10c", LZ4, true},
		{"another size", "\x00\x00\x00\x04\x30abc", LZ4, false},
		{"literals cut short", "\x00\x00\x00\x03\x30ab", LZ4, false},
		{"a match before the start", "\x00\x00\x00\x08\x21ab\x03\x00\x10c", LZ4, false},
		{"a match with no offset", "\x00\x00\x00\x08\x21ab\x00\x00\x10c", LZ4, false},

		{"a literal", "\x03\x08abc", Snappy, true},
		{"a copy", "\x06\x04ab\x01\x02", Snappy, true},
		{"another size", "\x04\x08abc", Snappy, false},
		{"a trailing byte", "\x03\x08abcd", Snappy, false},
		{"a copy before the start", "\x06\x04ab\x01\x03", Snappy, false},
		{"two literals in a row", "\x02\x00a\x00b", Snappy, false},
	} {
		if got := Detect([]byte(c.payload)); (got == c.format) != c.want {
			t.Errorf("%s, %q: got the format %d", c.what, c.payload, got)
		}
	}
}
