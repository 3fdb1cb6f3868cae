package cli_test

import (
	"testing"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestOfferWarnsOfWhatAConsumerMayFailOn(t *testing.T) {
	s := onRedis(t)
	_, stderr := s.exits(0, "offer", "orders", `{"id":1}`, "--in", "1h", "--codec", "jackson")
	s.says(stderr, "stored as a Java String", "--class")
	_, stderr = s.exits(0, "offer", "orders", "order-42", "--in", "1h", "--codec", "jackson")
	te.Equal(t, "warning for text", stderr, "")
	_, stderr = s.exits(0, "offer", "orders", "order-42", "--in", "1h", "--codec", "kryo")
	s.says(stderr, "holds jackson payloads", "--codec kryo")
}

func TestNullsAreShownAndLookedPast(t *testing.T) {
	s := onRedis(t)
	for codec, null := range map[string]string{"kryo": "\x00", "marshalling": "\x04\x01"} {
		s.with(null).run("offer", codec, "--raw", "--in", "1h")
		s.run("offer", codec, "42", "--in", "2h", "--codec", codec, "--class", "java.lang.Long")
		s.says(s.run("ls", codec), " null\n", " 42\n")
		s.refuses(2, "holds "+codec+" payloads", "offer", codec, "plain", "--in", "1h")
	}
}
