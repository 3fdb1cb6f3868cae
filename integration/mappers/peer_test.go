//go:build integration

package mappers

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var update = flag.Bool("update", false, "write structs_test.go anew")

// optionsByWord has the options for each word of a setup, as Peer.java has the settings.
var optionsByWord = map[string][]jackson.Option{
	"stock":  {jackson.WithJavaTimeModule(), jackson.WithUUIDClass(), jackson.WithoutParameterNames()},
	"typed":  {jackson.WithJavaTimeModule(), jackson.WithTyping(jackson.ClassAbsent), jackson.WithoutParameterNames()},
	"plain":  {jackson.WithJavaTimeModule(), jackson.WithPlainMapper(), jackson.WithoutParameterNames()},
	"stock3": {jackson.WithJackson3()},
	"typed3": {jackson.WithJackson3(), jackson.WithTyping(jackson.ClassAbsent)},

	"everything":        {jackson.WithTyping(jackson.EverythingAsProperty)},
	"everythingWrapped": {jackson.WithTyping(jackson.EverythingAsWrapperArray)},
	"nonNull":           {jackson.WithoutNulls()},
	"name":              {jackson.WithEnums(jackson.EnumName)},
	"toString":          {jackson.WithEnums(jackson.EnumToString)},
	"ordinal":           {jackson.WithEnums(jackson.EnumOrdinal)},
	"iso":               {jackson.WithDateFormat("2006-01-02T15:04:05.000-07:00", time.UTC)},
	"millis":            {jackson.WithMillis()},
	"timestamps":        {jackson.WithTimestamps()},
	"zone":              {jackson.WithZone(jackson.Zone("Asia/Kolkata"))},
	"dateFormat":        {jackson.WithDateFormat(time.DateTime, jackson.Zone("GMT+3")), jackson.WithZone(time.UTC)},
	"timeFormats":       {jackson.WithTimeFormat(jackson.LocalDateTime, time.DateTime), jackson.WithTimeFormat(jackson.LocalDate, "02/01/2006")},
	"Long":              {jackson.WithNumbersAsStrings(jackson.Long)},
	"long":              {jackson.WithNumbersAsStrings(jackson.PrimitiveLong)},
	"Big":               {jackson.WithNumbersAsStrings(jackson.BigDecimal | jackson.BigInteger)},
	"SNAKE_CASE":        {jackson.WithNaming(jackson.SnakeCase)},
	"UPPER_SNAKE_CASE":  {jackson.WithNaming(jackson.UpperSnakeCase)},
	"UPPER_CAMEL_CASE":  {jackson.WithNaming(jackson.UpperCamelCase)},
	"LOWER_CASE":        {jackson.WithNaming(jackson.LowerCase)},
	"KEBAB_CASE":        {jackson.WithNaming(jackson.KebabCase)},
	"LOWER_DOT_CASE":    {jackson.WithNaming(jackson.LowerDotCase)},
}

func newCodec[T any](setup string) *jackson.Codec[T] {
	options := []jackson.Option{jackson.WithStrictFields()}
	for word := range strings.FieldsSeq(setup) {
		options = append(options, optionsByWord[word]...)
	}
	return jackson.New[T](options...)
}

// app is a running Peer.java, with its classes.
type app struct {
	process   *javapeer.Process
	classpath *jar.Classpath
}

func startApp(t *testing.T) app {
	program := javapeer.Compile(t, javapeer.Redisson4_8, "testdata", "-parameters")
	classpath := te.Must(jar.Open(program.Classes()))
	t.Cleanup(func() { te.OK(t, classpath.Close()) })
	return app{program.Start(t, "app.Peer"), classpath}
}

// write returns Java's payload for a new object of the class, or for the one that it reads from payload.
func (a app) write(t *testing.T, setup string, class compat.Class, payload ...string) []byte {
	t.Helper()
	reply := te.Must(a.process.Ask(strings.Join(append([]string{setup, class.JavaClass()}, payload...), "\t")))
	if strings.HasPrefix(reply, "error: ") {
		t.Errorf("%s: Java fails on %s %s: %s", setup, class.JavaClass(), payload, reply)
	}
	return []byte(reply)
}

// reads checks that, in each setup, the struct suits its class and Go reads want from Java's payload.
func reads[T compat.Class](t *testing.T, a app, want T, setups ...string) {
	t.Helper()
	for _, setup := range setups {
		codec, payload := newCodec[T](setup), a.write(t, setup, want)
		if err := jar.Check(a.classpath, codec); err != nil {
			t.Errorf("%s: %v", setup, err)
		}
		got, err := codec.Decode(payload)
		if diff := cmp.Diff(want, got, compareOptions...); err != nil || diff != "" {
			t.Errorf("%s: %s gives %v (-want +got):\n%s", setup, payload, err, diff)
		}
	}
}

// passes also checks that Go writes the very same payload.
func passes[T compat.Class](t *testing.T, a app, want T, setups ...string) {
	t.Helper()
	reads(t, a, want, setups...)
	for _, setup := range setups {
		theirs := a.write(t, setup, want)
		if ours, err := newCodec[T](setup).Encode(want); err != nil || string(ours) != string(theirs) {
			t.Errorf("%s: Go writes\n%s, %v; Java writes\n%s", setup, ours, err, theirs)
		}
	}
}

// reaches checks that a value gets to Java: it comes back unchanged, though it is not what a new object holds.
func reaches[T compat.Class](t *testing.T, a app, value T, setups ...string) {
	t.Helper()
	for _, setup := range setups {
		codec := newCodec[T](setup)
		got, err := codec.Decode(a.write(t, setup, value, string(te.Must(codec.Encode(value)))))
		if diff := cmp.Diff(value, got, compareOptions...); err != nil || diff != "" {
			t.Errorf("%s: %v (-sent +returned):\n%s", setup, err, diff)
		}
	}
}

func checkStructsAreCurrent(t *testing.T, a app) {
	var classes []string
	for name := range strings.FieldsSeq("Names Numbers Holder Times Clock Enums Bodies Named2 Named3 Bean Sparse Created Declared Checkout Loose Closed Odd") {
		classes = append(classes, "app.Model."+name)
	}
	source := "//go:build integration\n\n" + string(te.Must(a.classpath.Generate("mappers", classes, jar.WithNullAsZero())))
	if *update {
		te.OK(t, os.WriteFile("structs_test.go", []byte(source), 0o644))
	}
	if diff := cmp.Diff(string(te.Must(os.ReadFile("structs_test.go"))), source); diff != "" {
		t.Errorf("run the test with -update if this is intended (-file +generated):\n%s", diff)
	}
}
