package jackson_test

import (
	"maps"
	"runtime"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jackson"
)

func TestAnyGivesBackTheBytesThatCame(t *testing.T) {
	for setup, codec := range map[string]compat.Codec[any]{
		"jackson":       jackson.New[any](),
		"jackson3":      jackson.New[any](jackson.WithJackson3()),
		"typed-wrapper": jackson.New[any](wrapped, jackson.WithDateFormat(time.DateTime, time.UTC)),
	} {
		codectest.ObjectsPassThrough(t, "jackson", setup, codec)
	}
}

func TestAChangedObjectKeepsItsClasses(t *testing.T) {
	codec := jackson.New[any]()
	decode := func() map[string]any {
		value, err := codec.Decode([]byte(`{"@class":"demo.Tiny","n":5000000000,"id":["java.lang.Long",1],"tags":["java.util.HashSet",["a"]]}`))
		if err != nil {
			t.Fatal(err)
		}
		return value.(map[string]any)
	}
	object := decode()
	object["n"], object["id"], object["tags"], object["more"] = int64(6e9), int64(2), []any{"b", "c"}, true
	codectest.Encodes[any](t, codec, object, `{"@class":"demo.Tiny","n":6000000000,"id":["java.lang.Long",2],"tags":["java.util.HashSet",["b","c"]],"more":true}`)

	object = decode()
	delete(object, "id")
	delete(object, "tags")
	codectest.Encodes[any](t, codec, []any{object}, `["java.util.ArrayList",[{"@class":"demo.Tiny","n":5000000000}]]`)

	copied := maps.Clone(decode())
	runtime.GC() // the first map is gone
	codectest.Encodes[any](t, codec, copied, `{"@class":"demo.Tiny","n":5000000000,"id":["java.lang.Long",1],"tags":["java.util.HashSet",["a"]]}`)
	for _, class := range []string{"demo.Tiny", "demo.Other"} {
		object["@class"] = class
		codectest.RefusesValue[any](t, codec, object, class, "JavaClass")
	}
}
