//go:build integration

package cli_test

import (
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat/kryo"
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

func TestOfferAndTakeObjects(t *testing.T) {
	s, _ := onServer(t)
	classes := javapeer.Compile(t, javapeer.Redisson3_52, "shop").Classes()
	offer := func(queue, codec, payload string) []string {
		return []string{"offer", queue, payload, "--in", "0", "--codec", codec, "--class", "com.shop.Task", "--classpath", classes}
	}
	const (
		coupon = `{"kind":"COUPON","orderId":88123}`
		shown  = `{"createdAt":0,"customer":null,"kind":"COUPON","orderId":88123,"@class":"com.shop.Task"}` + "\n"
	)
	for _, codec := range []string{"kryo", "kryo-references", "zstd+kryo"} {
		s.run(offer(codec, codec, coupon)...)
		te.Equal(t, codec, s.run("take", codec, "--classpath", classes), shown)
	}

	s.run(offer("json", "jackson", coupon)...)
	te.Equal(t, "Jackson", s.run("take", "json"), `{"@class":"com.shop.Task","createdAt":0,"kind":"COUPON","orderId":88123}`+"\n")

	s.run(offer("orders", "kryo", coupon)...)
	payload := payloadsOf(s.run("ls", "orders", "--state", "all", "--json"))[0]
	te.Equal(t, "as a struct", te.Must(kryo.New[task]().Decode(payload)).OrderID, 88123)
	s.refuses(3, "the number 88123 cannot be compared with the text", "ls", "orders", "--state", "all", "--classpath", classes, "--where", `value.orderId == "88123"`)
	s.says(s.run("take", "orders"), `com.shop.Task "COUPON" "\x01\x00com.shop.Tas\xeb`)

	s.run("repeat", "set", "daily", "coupon", coupon, "--every", "1d", "--codec", "kryo", "--class", "com.shop.Task", "--classpath", classes)
	s.says(s.run("repeat", "ls", "daily", "--classpath", classes, "--json"), `"orderId":88123`)

	s.refuses(2, `has no field "orderID"`, offer("refused", "kryo", `{"orderID":1}`)...)
	s.refuses(2, "does not implement java.io.Serializable", offer("refused", "serialization", coupon)...)
	s.refuses(2, "stores no objects", offer("refused", "text", coupon)...)
	s.refuses(2, "--classpath", "offer", "refused", coupon, "--in", "0", "--codec", "kryo", "--class", "com.shop.Task")
	s.refuses(2, "--classpath needs --class", "offer", "refused", coupon, "--in", "0", "--codec", "kryo", "--classpath", classes)
	te.Equal(t, "stored", s.run("ls", "refused", "--state", "all", "--json"), "")
}
