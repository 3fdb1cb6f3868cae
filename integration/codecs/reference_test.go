//go:build integration

package codecs

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/internal/testbed/corpus"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

// encodeWords is for values that Go cannot describe.
func (p peer) encodeWords(t *testing.T, setup, shape, words string) []byte {
	t.Helper()
	result, err := p.askInWords(t, "encode", setup, shape, words, corpus.Usual)
	if err != nil {
		t.Fatal(err)
	}
	payload, err := hex.DecodeString(result)
	if err != nil {
		t.Fatal(err)
	}
	return payload
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func testCycles(t *testing.T, java peer, release javapeer.Release) {
	for _, setup := range []string{"kryo-references", "marshalling", "serialization"} {
		c := corpus.Find(setup, "node")
		if !slices.Contains(c.Setup.Releases, string(release)) {
			continue
		}
		for path, words := range map[string]string{
			"at next: ":             "object:com.shop.Node int32:1 outermost null",
			"at children[0].next: ": "object:com.shop.Node int32:1 null list:1 object:com.shop.Node int32:2 outermost null",
		} {
			_, err := c.Shape.Codec(c.Setup).Decode(java.encodeWords(t, setup, "node", words))
			wantError(t, err, path+"the payload has a cycle")
		}
	}
}

func testKryoLimits(t *testing.T, java peer) {
	_, err := kryo.New[any]().Decode(java.encodeWords(t, "kryo-allowed", "anything", "object:com.shop.Item string:61 int32:1"))
	wantError(t, err, "allowedClasses")

	// Paris shows 02:30 twice that night. Kryo loses which one is meant, unless the zone is an offset.
	c := corpus.Find("kryo", "zoned")
	later := time.Date(2024, 10, 27, 1, 30, 0, 0, time.UTC).In(c.Value.(time.Time).Location())
	payload, err := c.Shape.Codec(c.Setup).Encode(later)
	if err != nil {
		t.Fatal(err)
	}
	c.Value = later.In(time.FixedZone("", 60*60))
	if err := java.decode(t, c, payload); err != nil {
		t.Error(err)
	}
}
