package classtype_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classtype"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var formats = map[compat.Format]typed.Format{
	compat.FormatKryo:          (*typed.Codec[any])(kryo.New[any]()).Format(),
	compat.FormatSerialization: (*typed.Codec[any])(serialization.New[any]()).Format(),
}

func encode(loader *javaclass.Loader, format compat.Format, class, text string) ([]byte, error) {
	root, err := classtype.ForEncoding(loader, format).Root(class)
	if err != nil {
		return nil, err
	}
	var value any
	parser := json.NewDecoder(strings.NewReader(text))
	parser.UseNumber()
	te.Must(0, parser.Decode(&value))
	return formats[format].Encode(&schema.Schema{Root: root}, reflect.ValueOf(&value).Elem())
}

func decode(loader *javaclass.Loader, payload []byte) (string, error) {
	var value any
	err := formats[compat.FormatKryo].Decode(&schema.Schema{Root: classtype.ForDecoding(loader)}, payload, reflect.ValueOf(&value).Elem())
	return string(te.Must(json.Marshal(value))), err
}

// agrees checks that a class file gives the same bytes as its struct, whose codecs
// are tested against Java.
func agrees[T compat.Class](t *testing.T, value T, text string) {
	t.Helper()
	loader := codectest.Loader(t, shop.Classes())
	for format, codec := range map[compat.Format]compat.Codec[T]{compat.FormatKryo: kryo.New[T](), compat.FormatSerialization: serialization.New[T]()} {
		payload, err := encode(loader, format, value.JavaClass(), text)
		te.OK(t, err)
		te.Equal(t, format.String(), string(payload), string(te.Must(codec.Encode(value))))
	}
	got, err := decode(loader, te.Must(kryo.New[T]().Encode(value)))
	te.OK(t, err)
	te.Equal(t, "the decoded value", got, text)
}

func TestAClassWithAGenericSuperclass(t *testing.T) {
	order := shop.Order{Customer: new("ann"), Status: shop.StatusPaid, Tags: []*string{new("a")}, Items: []*shop.OrderItem{{SKU: new("b"), Count: 2}, nil}}
	order.ID = new(int64(7))
	agrees(t, order, `{"@class":"com.shop.Order","attempts":0,"createdAt":null,"customer":"ann","id":7,`+
		`"items":[{"@class":"com.shop.Order$Item","count":2,"sku":"b"},null],"status":"PAID","tags":["a"],"total":null}`)
}

func TestTypeArgumentsEnumBodiesRecordsAndSubclasses(t *testing.T) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	agrees(t, shop.Catalog{
		LastChange: &shop.Box[*time.Time]{Value: &at},
		ByPriority: map[shop.Priority][]*int64{shop.PriorityHigh: {new(int64(1))}},
		Featured:   []*shop.CatalogItem{{SKU: new("b"), Prices: []*int64{new(int64(5))}}},
		Cause:      shop.Refunded{Cents: 9},
		Extra:      "text",
	}, `{"@class":"com.shop.Catalog","attributes":null,"byPriority":{"HIGH":[1]},"cause":{"@class":"com.shop.Event$Refunded","cents":9,"orderId":0},`+
		`"extra":"text","featured":[{"@class":"com.shop.Catalog$Item","prices":[5],"sku":"b"}],`+
		`"lastChange":{"@class":"com.shop.Catalog$Box","history":null,"next":null,"value":"2026-01-02T03:04:05.000000006Z"},"names":null}`)
}

func TestValuesThatJavaCouldNotHold(t *testing.T) {
	loader := codectest.Loader(t, shop.Classes())
	for want, c := range map[string][2]string{
		`has no field "nick"`:                   {"com.shop.User", `{"nick":"a"}`},
		"a primitive cannot be null":            {"com.shop.Order", `{"attempts":null}`},
		"takes an array":                        {"com.shop.Order", `{"tags":"a"}`},
		"it is abstract; name a subclass":       {"com.shop.Catalog", `{"cause":{"orderId":1}}`},
		"com.shop.User is not a com.shop.Event": {"com.shop.Catalog", `{"cause":{"@class":"com.shop.User"}}`},
		"can be decoded, but not encoded":       {"java.util.Collections$EmptyList", `[]`},
		"not on the classpath":                  {"com.shop.Gone", `{}`},
	} {
		codectest.WantError(t, te.ErrOf(encode(loader, compat.FormatKryo, c[0], c[1])), want)
	}
	codectest.WantError(t, te.ErrOf(encode(loader, compat.FormatSerialization, "com.shop.Catalog$Account", `{}`)), "does not implement java.io.Serializable")
}

func TestAFieldThatCannotBeCarriedFailsOnlyWithAValue(t *testing.T) {
	const profile = "com.shop.Catalog$Profile"
	loader := codectest.Loader(t, shop.Classes())
	payload := te.Must(encode(loader, compat.FormatKryo, profile, `{"name":"ann"}`))
	te.Equal(t, "with a null Locale", te.Must(decode(loader, payload)), `{"@class":"`+profile+`","locale":null,"name":"ann"}`)
	codectest.WantError(t, te.ErrOf(encode(loader, compat.FormatKryo, profile, `{"locale":"en"}`)), "java.util.Locale cannot be carried")
}
