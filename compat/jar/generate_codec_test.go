package jar_test

import (
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func payloadsOf(texts ...string) (payloads [][]byte) {
	for _, text := range texts {
		payloads = append(payloads, []byte(text))
	}
	return payloads
}

// datedUser is the shop, with a Date in place of a user's age.
func datedUser(t *testing.T) *jar.Classpath {
	files := shop.Classes().Replace("com/shop/User.class", "age", "bornAt").Replace("com/shop/User.class", "Ljava/lang/Integer;", "Ljava/util/Date;")
	classpath := te.Must(jar.Open(files.Jar(t)))
	t.Cleanup(func() { classpath.Close() })
	return classpath
}

const (
	kryoUser    = "\x01\x00com.shop.Use\xf2\x00\x01\x0ean\xee"
	jacksonUser = `{"@class":"com.shop.User","id":["java.lang.Long",7],"name":"ann"}`
	datedJSON   = `{"born_at":"2027-01-05 09:00:00","id":"7","name":"ann"}`
)

func TestGenerateCodec(t *testing.T) {
	classpath := datedUser(t)
	for name, c := range map[string]struct {
		payloads      []string
		sample        jar.Sample
		classes       []string
		noJar         bool
		want, refusal []string
	}{
		"text":         {payloads: []string{"a", "1"}, noJar: true, want: []string{"Codec[string] = compat.String()"}},
		"integers":     {payloads: []string{"1", "-20"}, noJar: true, want: []string{"compat.Long()"}},
		"leading zero": {payloads: []string{"1", "007"}, noJar: true, want: []string{"compat.String()"}},
		"doubles":      {payloads: []string{"1.5", "1.0E7"}, noJar: true, want: []string{"compat.Double()"}},
		"references":   {payloads: []string{"\x00", "\x03\x01order-4\xb2"}, noJar: true, want: []string{"kryo.New[string](kryo.WithReferences())"}},
		"a set":        {payloads: []string{`["java.util.HashSet",["a"]]`}, noJar: true, want: []string{"jackson.New[[]any](jackson.WithTag("}},
		"an object":    {payloads: []string{kryoUser}, want: []string{"kryo.New[User]()", "type User struct"}},
		"a stray item": {payloads: []string{kryoUser, "text", "\x01\x00com.shop.Use\xf2\x00\x00bo\xe2"}, want: []string{"kryo.New[User]()", "1 of the sampled items"}},
		"a map":        {payloads: []string{`{"@class":"java.util.HashMap","a":` + jacksonUser + "}"}, want: []string{"New[map[string]any](", "WithClasses([]compat.Class{User{}}...)"}},
		"null fields":  {payloads: []string{jacksonUser}, want: []string{"jackson.New[User]()", "com.shop.User.bornAt."}},
		"subclasses": {
			payloads: []string{`{"@class":"com.shop.Event$Shipped","orderId":1}`, `{"@class":"com.shop.Event$Refunded","cents":1,"orderId":1}`},
			want:     []string{"jackson.New[AnyEvent]", "{Refunded{}, Shipped{}}"},
		},
		"a mapper": {
			payloads: []string{datedJSON}, classes: []string{"com.shop.User"}, sample: jar.Sample{Zone: "GMT+8"},
			want: []string{"ClassAbsent", "SnakeCase", "AsStrings(jackson.Long)", `WithDateFormat("2006-01-02 15:04:05", jackson.Zone("GMT+8"))`},
		},
		"an offset": {payloads: []string{`{"bornAt":"2027-01-05T09:00:00.000+0530"}`}, classes: []string{"com.shop.User"}, want: []string{`Zone("GMT+05:30")`}},
		"JSON in a string": {
			payloads: []string{"\x03{\"id\":7\xfd"}, classes: []string{"com.shop.User"},
			want: []string{"compat.InString(kryo.New[string](), jackson.New[User](jackson.WithTyping(jackson.ClassAbsent)))"},
		},
		"a given pattern": {
			payloads: []string{`{"bornAt":"05/01/2027"}`}, classes: []string{"com.shop.User"},
			sample: jar.Sample{Zone: "UTC", Patterns: map[string]string{"Date": "dd/MM/yyyy"}}, want: []string{`"02/01/2006"`},
		},

		"no zone":      {payloads: []string{datedJSON}, classes: []string{"com.shop.User"}, refusal: []string{"2027-01-25 09:30:00", "--zone"}},
		"a bad zone":   {payloads: []string{datedJSON}, classes: []string{"com.shop.User"}, sample: jar.Sample{Zone: "CST"}, refusal: []string{`"CST" is not a time zone`}},
		"day or month": {payloads: []string{`{"bornAt":"05/01/2027"}`}, classes: []string{"com.shop.User"}, refusal: []string{"day or the month", "--pattern"}},
		"no class":     {payloads: []string{datedJSON}, refusal: []string{"names no class"}},
		"no jar":       {payloads: []string{kryoUser}, noJar: true, refusal: []string{"com.shop.User", "--classpath"}},
		"another jar":  {payloads: []string{jacksonUser, `{"@class":"com.shop.User","name":"bob","vip":true}`}, refusal: []string{`com.shop.User has no field for the property "vip"`}},
		"another type": {payloads: []string{`{"@class":"com.shop.User","name":[1]}`}, refusal: []string{"at name: found an array where java.lang.String is expected"}},
		"cut short":    {payloads: []string{kryoUser, kryoUser[:len(kryoUser)-2]}, refusal: []string{"at name"}},
		"only nulls":   {payloads: []string{"\x00"}, refusal: []string{"no item but null"}},
		"unknown":      {payloads: []string{"\xff\xfe"}, refusal: []string{"damaged", "compat.Bytes"}},
		"a taken name": {payloads: []string{kryoUser}, sample: jar.Sample{Name: "User"}, refusal: []string{"--name"}},
		"fastjson":     {payloads: []string{`{"@type":"com.shop.User","id":7L}`}, classes: []string{"com.shop.User"}, refusal: []string{"fastjson"}},
	} {
		t.Run(name, func(t *testing.T) {
			classes := classpath
			if c.sample.Payloads = payloadsOf(c.payloads...); c.noJar {
				classes = nil
			}
			source, _, err := jar.GenerateCodec(classes, "shop", c.classes, c.sample)
			if c.refusal != nil {
				codectest.WantError(t, err, c.refusal...)
				return
			}
			te.OK(t, err)
			for _, want := range c.want {
				if !strings.Contains(string(source), want) {
					t.Errorf("%s is not in:\n%.1200s", want, source)
				}
			}
		})
	}
}

func TestGenerateCodecOnDamagedPayloads(t *testing.T) {
	classpath := datedUser(t)
	for _, payload := range []string{kryoUser, jacksonUser, datedJSON} {
		for i := range payload {
			for _, damaged := range []string{payload[:i], payload[:i] + "\xff" + payload[i+1:]} {
				sample := jar.Sample{Payloads: payloadsOf(damaged), Zone: "UTC"}
				source, _, err := jar.GenerateCodec(classpath, "shop", []string{"com.shop.User"}, sample)
				if err == nil && damaged == payload[:i] && i > 0 {
					t.Errorf("%q gives:\n%.600s", damaged, source)
				}
			}
		}
	}
}

func TestEncodingForAQueue(t *testing.T) {
	prover := jar.NewEncoder(datedUser(t)).(format.Prover)
	const dated = `{"@class":"com.shop.User","born_at":["java.util.Date","2027-01-05 09:00:00"],"id":["java.lang.Long",7]}`
	const zoned = `{"codec":"jackson","class":"com.shop.User","settings":{"Date":"2006-01-02 15:04:05","Date.zone":"GMT+8","naming":"snake_case","version":"2"}}`
	for name, c := range map[string]struct {
		record             string
		sample             []string
		codec, class, text string
		want, refusal      string
	}{
		"the class":         {sample: []string{kryoUser}, text: `{"id":7,"name":"ann"}`, want: kryoUser},
		"a stray item":      {sample: []string{kryoUser[:18], kryoUser, kryoUser, "text"}, text: `{"id":7,"name":"ann"}`, want: kryoUser},
		"the mapper":        {sample: []string{`{"Id":"1"}`}, class: "com.shop.User", text: `{"id":7}`, want: `{"Id":"7"}`},
		"plain JSON":        {sample: []string{`{"Id":"1"}`}, text: `{"Id":"2"}`, want: `{"Id":"2"}`},
		"the record's zone": {record: zoned, sample: []string{dated}, text: `{"id":7,"bornAt":"2027-01-05T01:00:00Z"}`, want: dated},
		"the record alone":  {record: zoned, text: `{"id":7,"bornAt":"2027-01-05T01:00:00Z"}`, want: dated},
		"digits as text":    {record: `{"codec":"text"}`, sample: []string{"1"}, text: "a", want: "a"},
		"a choice":          {record: `{"codec":"text"}`, sample: []string{kryoUser}, codec: "text", text: "a", want: "a"},

		"nothing known": {text: "a", refusal: "not known"},
		"a dispute":     {record: `{"codec":"text"}`, sample: []string{kryoUser}, text: "a", refusal: "its record says text"},
		"no zone":       {sample: []string{dated}, text: `{"bornAt":"2027-01-05T01:00:00Z"}`, refusal: "time zone"},
		"two releases":  {sample: []string{`{"@class":"com.shop.User","name":"ann"}`}, text: `{"id":7}`, refusal: "jackson and jackson3"},
		"another codec": {sample: []string{kryoUser}, codec: "jackson", text: "{}", refusal: "kryo of com.shop.User, not jackson"},
		"another class": {sample: []string{kryoUser}, class: "com.shop.Order", text: "{}", refusal: "not of com.shop.Order"},
		"bare text":     {sample: []string{jacksonUser}, codec: "text", text: "a", refusal: "this is text"},
		"no JSON":       {sample: []string{`{"id":1}`}, codec: "text", text: "a", refusal: "items are JSON"},
		"no number":     {sample: []string{"1", "2"}, text: "a", refusal: "items are integers"},
	} {
		t.Run(name, func(t *testing.T) {
			payload, err := prover.ForQueue(format.Parse(c.record), payloadsOf(c.sample...)).Encode(c.codec, c.class, c.text)
			if c.refusal != "" {
				codectest.WantError(t, err, c.refusal)
			} else if err != nil || string(payload) != c.want {
				t.Errorf("got %q, %v; want %q", payload, err, c.want)
			}
		})
	}
}
