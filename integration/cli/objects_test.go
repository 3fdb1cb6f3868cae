//go:build integration

package cli_test

import (
	"testing"

	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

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
	s.refuses(3, "value.orderId is a number", "ls", "orders", "--state", "all", "--classpath", classes, "--where", `value.orderId == "88123"`)
	s.says(s.run("take", "orders"), `com.shop.Task "COUPON" "\x01\x00com.shop.Tas\xeb`)

	s.run("repeat", "set", "daily", "coupon", coupon, "--every", "1d", "--codec", "kryo", "--class", "com.shop.Task", "--classpath", classes)
	s.says(s.run("repeat", "ls", "daily", "--classpath", classes, "--json"), `"orderId":88123`)

	s.refuses(2, `has no field "orderID"`, offer("refused", "kryo", `{"orderID":1}`)...)
	s.refuses(2, "does not implement java.io.Serializable", offer("refused", "serialization", coupon)...)
	s.refuses(2, "--class needs --codec", offer("refused", "text", coupon)...)
	s.refuses(2, "--classpath", "offer", "refused", coupon, "--in", "0", "--codec", "kryo", "--class", "com.shop.Task")
	s.refuses(2, "--classpath needs --class", "offer", "refused", coupon, "--in", "0", "--codec", "kryo", "--classpath", classes)
	te.Equal(t, "stored", s.run("ls", "refused", "--state", "all", "--json"), "")
}

func TestOfferWarnsOfWhatAConsumerMayFailOn(t *testing.T) {
	s, _ := onServer(t)
	_, stderr := s.exits(0, "offer", "orders", `{"id":1}`, "--in", "1h", "--codec", "jackson")
	s.says(stderr, "stored as a Java String", "--class")
	_, stderr = s.exits(0, "offer", "orders", "order-42", "--in", "1h", "--codec", "jackson")
	te.Equal(t, "warning for text", stderr, "")
	_, stderr = s.exits(0, "offer", "orders", "order-42", "--in", "1h", "--codec", "kryo")
	s.says(stderr, "holds jackson payloads", "--codec kryo")
}

func TestNullsAreShownAndLookedPast(t *testing.T) {
	s, _ := onServer(t)
	for codec, null := range map[string]string{"kryo": "\x00", "marshalling": "\x04\x01"} {
		s.with(null).run("offer", codec, "--raw", "--in", "1h")
		s.run("offer", codec, "42", "--in", "2h", "--codec", codec, "--class", "java.lang.Long")
		s.says(s.run("ls", codec), " null\n", " 42\n")
		s.refuses(2, "holds "+codec+" payloads", "offer", codec, "plain", "--in", "1h")
	}
}
