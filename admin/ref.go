package admin

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// Ref names the item for [Queue.Lookup] and [Selector.IDs]. It is the ID, if the item
// has one. That of a ready item is made of its position and a digest of its payload. It
// still works when consumers have shifted the list, but may then find an equal payload.
func (i Item) Ref() string {
	if i.State != StateReady {
		return i.ID
	}
	return fmt.Sprintf("%s%d-%x", readyRefPrefix, i.Position, digestOf(i.Payload))
}

const readyRefPrefix = "ready-"

// payloadDigest stands for a ready item's payload.
type payloadDigest [12]byte

func digestOf(payload []byte) payloadDigest {
	sum := sha256.Sum256(payload)
	return payloadDigest(sum[:])
}

type readyRef struct {
	position int
	digest   payloadDigest
}

func parseReadyRef(text string) (readyRef, bool) {
	rest, isReady := strings.CutPrefix(text, readyRefPrefix)
	positionText, digestText, _ := strings.Cut(rest, "-")
	position, positionErr := strconv.ParseUint(positionText, 10, 31)
	digest, digestErr := hex.DecodeString(digestText)
	if !isReady || positionErr != nil || digestErr != nil || len(digest) != len(payloadDigest{}) {
		return readyRef{}, false
	}
	return readyRef{int(position), payloadDigest(digest)}, true
}
