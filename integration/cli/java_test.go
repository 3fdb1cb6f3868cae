//go:build integration

package cli_test

import (
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var javaCodecs = map[string]javapeer.Codec{
	"text": javapeer.StringCodec, "kryo": javapeer.Kryo5Codec, "jackson": javapeer.JSONJacksonCodec,
	"msgpack": javapeer.MsgPackCodec, "marshalling": javapeer.MarshallingCodec,
}

// The two releases write the two entry layouts.
func TestQueuesThatJavaWrote(t *testing.T) {
	for _, release := range []javapeer.Release{javapeer.Redisson3_21, javapeer.Redisson3_52} {
		t.Run(string(release), func(t *testing.T) {
			s, server := onServer(t)
			peer := javapeer.Start(t, release, javapeer.Single(server.Addr()))
			for name, codec := range javaCodecs {
				java := peer.Open(t, name, javapeer.WithCodec(codec), javapeer.WithoutTransfer())
				java.OfferAll([]string{"订单 😀"}, time.Hour)
				java.Offer("order-42", 2*time.Hour)
				listed := s.run("ls", name, "--json")
				want := []string{"订单 😀", "order-42"}
				if name == "jackson" { // its strings are plain JSON, which is shown as it is
					want = []string{`"订单 \uD83D\uDE00"`, `"order-42"`}
				}
				te.Equal(t, name, column(listed, "text"), want)

				exported := s.run("export", name)
				s.run("cancel", name, column(listed, "id")[0], column(listed, "id")[1])
				te.Equal(t, "size after cancel", java.Size(), 0)
				s.with(exported).run("import", name, "-")
				te.Equal(t, "after a round trip", s.run("ls", name, "--json"), listed)
				te.Equal(t, "Java removes", java.Remove("订单 😀"), true)

				s.run("offer", name, "from the shell", "--in", "3h", "--codec", name)
				te.Equal(t, "Java reads", java.ReadAll(), []string{"order-42", "from the shell"})
			}

			java := peer.Open(t, "stalled", javapeer.WithCodec(javapeer.Kryo5Codec), javapeer.WithoutTransfer())
			java.Offer("order-43", time.Millisecond)
			s.start("transfer", "stalled", "--listen", "")
			te.Equal(t, "delivered by the sidecar", java.Take(), "order-43")
		})
	}
}
