package cli_test

import (
	"strings"
	"testing"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestWritersNeedACodecOnlyWhereNoneIsKnown(t *testing.T) {
	s := onRedis(t).with(`{"payload":"c","in":"3h"}`)
	s.addJobs("old", []string{"d"})
	writers := [][]string{
		{"offer", "q", "b", "--in", "2h"}, {"import", "q", "-"}, {"migrate", "old", "q", "--yes"}, {"repeat", "set", "q", "r", "e", "--every", "1d"},
	}
	for _, args := range writers {
		s.refuses(2, "give --codec", args...)
	}
	s.run("offer", "q", "a", "--in", "1h", "--codec", "lz4+kryo-references")
	for _, args := range writers {
		s.refuses(2, "format is lz4+kryo of java.lang.String, not jackson", append(args, "--codec", "jackson")...)
		s.refuses(2, "codec is kryo-references, not kryo", append(args, "--codec", "lz4+kryo")...)
		s.run(args...)
	}
	for _, codec := range column(s.run("ls", "q", "--json"), "codec") {
		te.Equal(t, "codec", codec, "lz4+kryo")
	}
	te.Equal(t, "items", len(s.pending("q")), 5)

	s.with("bare").refuses(2, "--no-codec-check", "offer", "q", "--raw", "--in", "1h")
	s.run("offer", "text", "bare", "--in", "1h", "--codec", "text")
	s.with(s.run("export", "text")).refuses(2, "this is text", "import", "q", "-")
	s.run("offer", "q", "bare", "--in", "1h", "--codec", "text", "--no-codec-check")
}

func TestMigrateKeepsMembersThatAreOfTheQueuesCodec(t *testing.T) {
	s := onRedis(t)
	s.run("offer", "q", "order-42", "--in", "1h", "--codec", "kryo")
	s.addJobs("old", []string{"\x03order-4\xb3"})
	s.run("migrate", "old", "q", "--yes")
	te.Equal(t, "items", s.pending("q"), []string{"order-42", "order-43"})
}

func TestOfferTakesTheClassFromTheRecord(t *testing.T) {
	s, classpath := onRedis(t), shop.Classes().Jar(t)
	client := rdelay.NewClient(s.rdb)
	users := te.Must(delayed.Open(s.ctx, client, "users", kryo.New[shop.User](kryo.WithReferences()), delayed.WithoutTransfer()))
	te.Must(users.Cancel(s.ctx, te.Must(users.Offer(s.ctx, shop.User{}, patience))))
	te.OK(t, client.Close())

	offer := []string{"offer", "users", `{"id":7}`, "--in", "1h"}
	s.refuses(2, "see --classpath", offer...)
	s.refuses(2, "another version of com.shop.User", append(offer, "--classpath", shop.Classes().Replace("com/shop/User.class", "age", "years").Jar(t))...)
	s.run(append(offer, "--classpath", classpath)...)
	findings, _ := s.exits(3, "doctor", "users") // nothing transfers
	te.Equal(t, "doctor objects", strings.Contains(findings, "contradicts"), false)
	te.Equal(t, "the payload", column(s.run("ls", "users", "--json"), "payload_base64"), []string{"AQBjb20uc2hvcC5Vc2XyAQABDgA="})

	s.run("cancel", "users", "--all", "--yes")
	s.run("offer", "users", "bare", "--in", "1h", "--codec", "text", "--no-codec-check")
	findings, _ = s.exits(3, "doctor", "users")
	s.says(findings, "contradicts the queue's record", "kryo of com.shop.User")
}

func TestOfferWarnsOfJSONThatBecomesAString(t *testing.T) {
	s := onRedis(t)
	_, stderr := s.exits(0, "offer", "orders", `{"id":1}`, "--in", "1h", "--codec", "jackson")
	s.says(stderr, "stored as a Java String", "--class")
	s.refuses(2, "items are JSON", "offer", "orders", "order-42", "--in", "1h")
}

func TestNullsAreShownAndLookedPast(t *testing.T) {
	s := onRedis(t)
	for codec, null := range map[string]string{"kryo": "\x00", "marshalling": "\x04\x01"} {
		s.with(null).run("offer", codec, "--raw", "--in", "1h")
		s.run("offer", codec, "42", "--in", "2h", "--codec", codec, "--class", "java.lang.Long")
		s.run("offer", codec, "43", "--in", "3h")
		s.says(s.run("ls", codec), " null\n", " 42\n", " 43\n")
		s.refuses(2, "not JSON", "offer", codec, "plain", "--in", "1h")
	}
}

func TestGenSamplesAQueueAndMovesNothing(t *testing.T) {
	s := onRedis(t)
	s.refuses(2, "no item to learn from", "gen", "--queue", "ids", "--package", "main")
	s.refuses(2, "--zone needs --queue", "gen", "--zone", "UTC", "--package", "main", "com.shop.User")
	s.run("offer", "ids", "1", "2", "--at", "now", "--codec", "zstd+kryo", "--class", "java.lang.Long")
	s.says(s.run("gen", "--queue", "ids", "--package", "main", "--name", "IDs"), "var IDs compat.Codec[int64] = compress.Zstd(kryo.New[int64]())")
	te.Equal(t, "pending", len(s.pending("ids")), 2)
}

func TestGenProvesACodecOnItemsOfTwoVersions(t *testing.T) {
	s, current := onRedis(t), shop.Classes().Jar(t)
	// Kryo writes fields in the order of their names, so this release has the name first.
	previous := shop.Classes().Replace("com/shop/User.class", "name", "acronym").Jar(t)
	offer := []string{"offer", "users", "--in", "1h", "--codec", "kryo", "--class", "com.shop.User", "--no-codec-check", "--classpath"}
	s.run(append(offer, previous, `{"id":1,"acronym":"ann"}`, `{"id":2,"acronym":"bob"}`)...)
	s.run(append(offer, current, `{"id":3,"name":"eve"}`)...)

	gen := []string{"gen", "--queue", "users", "--package", "main", "--classpath", current}
	s.refuses(2, "com.shop.User", gen...)
	s.says(s.run(append(gen, "--previous", previous)...), "UserPrevious{}", "kryo.New[User](", "proven on 3 of them")
}
