package structcheck_test

import (
	"reflect"
	"testing"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/structcheck"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func check(t *testing.T, files shop.Files, format compat.Format) error {
	rules := schema.Rules{Format: format, Check: schema.RequireClass, Classes: []compat.Class{shop.Order{}, shop.User{}, shop.Catalog{}}}
	return structcheck.Check(codectest.Loader(t, files), te.Must(schema.New(reflect.TypeFor[any](), rules)), format, nil)
}

// Each case changes one constant of a class file, as a new release of the app might.
func TestAChangeIsReportedToTheCodecsThatItAffects(t *testing.T) {
	const tags, items = "Ljava/util/Set<Ljava/lang/String;>;", "Ljava/util/List<Lcom/shop/Order$Item;>;"
	for name, c := range map[string]struct {
		class        string
		replacements []string
		kryo, serial string // empty if the struct is still right
	}{
		"none":        {"Order", nil, "", ""},
		"a transient": {"Order", []string{"owner", "creator"}, "", ""},
		"a name":      {"Order", []string{"total", "sum"}, `Order.sum: Java has BigDecimal, but shop.Order has no field named "sum"`, `has no field "total"`},
		"a box":       {"Order", []string{"I", "Ljava/lang/Integer;"}, "attempts: Java has Integer", "use *int32"},
		"a time":      {"Order", []string{"Ljava/util/Date;", "Ljava/time/Instant;"}, "with the tag option instant", "with the tag option instant"},
		"an element":  {"Order", []string{tags, "Ljava/util/Set<Ljava/lang/Long;>;"}, "tags: Java has Long", "tags: Java has Long"},
		"a narrower collection": {
			"Order",
			[]string{"Ljava/util/Set;", "Ljava/util/SortedSet;", tags, "Ljava/util/SortedSet<Ljava/lang/String;>;"},
			"it needs the tag option treeset", "it needs the tag option treeset",
		},
		"a wider collection": {
			"Order", []string{"Ljava/util/List;", "Ljava/util/Collection;", items, "Ljava/util/Collection<Lcom/shop/Order$Item;>;"}, "", "",
		},
		"a superclass's argument": {
			"Order", []string{"Lcom/shop/Entity<Ljava/lang/Long;>;", "Lcom/shop/Entity<Ljava/lang/String;>;"}, "Entity.id: Java has String", "Entity.id: Java has String",
		},
		"a constant":       {"Status", []string{"CLOSED", "DONE"}, "Status.DONE: the JavaConstants of shop.Status lack it", `has no constant "CLOSED"`},
		"a computed UID":   {"User", []string{"<init>", "<make>"}, "", "its serialVersionUID is"},
		"not Serializable": {"User", []string{"java/io/Serializable", "java/lang/Cloneable"}, "", "it is not Serializable"},
	} {
		t.Run(name, func(t *testing.T) {
			files := shop.Classes()
			for i := 0; i < len(c.replacements); i += 2 {
				files.Replace("com/shop/"+c.class+".class", c.replacements[i], c.replacements[i+1])
			}
			for format, want := range map[compat.Format]string{compat.FormatKryo: c.kryo, compat.FormatSerialization: c.serial} {
				if err := check(t, files, format); want == "" {
					te.OK(t, err)
				} else {
					codectest.WantError(t, err, want)
				}
			}
		})
	}
}

func TestOnlyKryoNamesTheClassOfAConstantsBody(t *testing.T) {
	codectest.WantError(t, check(t, codectest.WithKotlinEnum(), compat.FormatKryo), "its class is com.shop.Catalog$Priority$HIGH")
	te.OK(t, check(t, codectest.WithKotlinEnum(), compat.FormatSerialization))
}
