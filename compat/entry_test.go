package compat_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/rdelay/rdelay/compat"
)

func TestParseEntry(t *testing.T) {
	const length2 = "\x02\x00\x00\x00\x00\x00\x00\x00"
	for raw, wantTag := range map[string]string{
		"\x08ABCDEFGH" + length2 + "hi":  "\x08ABCDEFGH",
		"ABCDEFGH" + length2 + "hi":      "ABCDEFGH",
		"\x08BCDEFGH" + length2 + "hi":   "\x08BCDEFGH", // an old id that happens to begin with 8
		"\x07BCDEFGH" + length2 + "hi":   "\x07BCDEFGH",
		"\x09ABCDEFGH" + length2 + "hi":  "",
		"\x08ABCDEFGH" + length2 + "h":   "",
		"\x08ABCDEFGH" + length2 + "hi!": "",
		"ABCDEFGH\x00":                   "",
		"":                               "",
	} {
		entry, err := compat.ParseEntry([]byte(raw))
		if wantTag == "" && err == nil ||
			wantTag != "" && (err != nil || entry.Tag != wantTag || string(entry.Payload) != "hi") {
			t.Errorf("ParseEntry(%q) = %q, %v", raw, entry, err)
		}
	}
}

func TestEntriesRoundTrip(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	randomBytes := func(n int) []byte {
		b := make([]byte, n)
		_, _ = source.Read(b) // never fails
		return b
	}
	for range 5000 {
		tags := []string{compat.NewTag(random.Uint64()), string(randomBytes(8)), "\x08" + string(randomBytes(8))}
		want := compat.Entry{Tag: tags[random.IntN(3)], Payload: randomBytes(random.IntN(600))}
		got, err := compat.ParseEntry(want.Bytes())
		if err != nil || got.Tag != want.Tag || !bytes.Equal(got.Payload, want.Payload) {
			t.Fatalf("%q came back as %q, %v", want, got, err)
		}
	}
}

func TestTagsSortAsTheirSerials(t *testing.T) {
	if got, want := compat.NewTag(0x01020304050607), "\x07\x01\x02\x03\x04\x05\x06\x07"; got != want {
		t.Errorf("NewTag = %q, want %q", got, want)
	}
	for shift := range 56 {
		if serial := uint64(1) << shift; compat.NewTag(serial-1) >= compat.NewTag(serial) {
			t.Errorf("the tag of %d does not follow its predecessor's", serial)
		}
	}
}

func FuzzParseEntry(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		raw := make([]byte, random.IntN(24))
		for i := range raw {
			raw[i] = []byte{0, 0, 0, 0, 0, 0, 1, 8, 0xff}[random.IntN(9)]
		}
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		if entry, err := compat.ParseEntry(raw); err == nil && !bytes.Equal(entry.Bytes(), raw) {
			t.Errorf("%q parses to %q, which is written differently", raw, entry)
		}
	})
}
