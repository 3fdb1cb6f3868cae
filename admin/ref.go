package admin

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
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
	return readyRef{i.Position, digestOf(i.Payload)}.String()
}

// ReadyRef is the ref that finds a pending item, or an equal payload, once it has fallen
// due and lost its ID. Using it may take reading the whole ready list.
func (i Item) ReadyRef() string {
	// Items with equal payloads need different refs, or a selector would count them as one.
	return readyRef{anywhere + int(crc32.ChecksumIEEE([]byte(i.ID))>>3), digestOf(i.Payload)}.String()
}

const (
	readyRefPrefix = "ready-"
	// anywhere is a position past the end of any list, so that all of it is searched.
	anywhere = 1 << 30
)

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

func (r readyRef) String() string {
	return fmt.Sprintf("%s%d-%x", readyRefPrefix, r.position, r.digest)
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
