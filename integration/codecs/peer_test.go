//go:build integration

package codecs

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/corpus"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

// peer is a running CodecPeer.java.
type peer struct{ process *javapeer.Process }

func startPeer(t *testing.T, release javapeer.Release, args ...string) peer {
	t.Helper()
	return peer{javapeer.Compile(t, release, "peer").Start(t, "com.shop.CodecPeer", javapeer.WithArgs(args...))}
}

// ask returns the result of an operation on the case's value, or Java's exception.
func (p peer) ask(t *testing.T, operation string, c corpus.Case, argument string) (string, error) {
	t.Helper()
	return p.askInWords(t, operation, c.Setup.Name, c.Shape.Name, c.Describe(), argument)
}

// askInWords takes the fields of a request as CodecPeer.java does.
func (p peer) askInWords(t *testing.T, fields ...string) (string, error) {
	t.Helper()
	reply, err := p.process.Ask(strings.Join(fields, "\t"))
	if err != nil {
		t.Fatal(err)
	}
	status, result, _ := strings.Cut(reply, "\t")
	if status != "ok" {
		return "", errors.New(result)
	}
	return result, nil
}

func (p peer) encode(t *testing.T, c corpus.Case) ([]byte, error) {
	t.Helper()
	result, err := p.ask(t, "encode", c, c.Flavor)
	if err != nil {
		return nil, err
	}
	return hex.DecodeString(result)
}

// errChanged is wrapped by decode's error if Java reads another value than the case's.
var errChanged = errors.New("another value")

func (p peer) decode(t *testing.T, c corpus.Case, payload []byte) error {
	t.Helper()
	result, err := p.ask(t, "decode", c, hex.EncodeToString(payload))
	if err == nil && result != "same" {
		return errors.Join(errChanged, errors.New(result))
	}
	return err
}
