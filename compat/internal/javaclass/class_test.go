package javaclass_test

import (
	"testing"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// changedUser loads User with one constant of its class file replaced.
func changedUser(t *testing.T, from, to string) (*javaclass.Class, error) {
	return codectest.Loader(t, shop.Classes().Replace("com/shop/User.class", from, to)).Load("com.shop.User")
}

func chainOf(c *javaclass.Class) (names []string) {
	for level := range c.Chain() {
		names = append(names, level.Name)
	}
	return names
}

func TestAClassHasItsOwnStateAndItsSupertypes(t *testing.T) {
	order := te.Must(codectest.Loader(t, shop.Classes()).Load("com.shop.Order"))
	te.Equal(t, "the fields, without the static and the transient one", order.Declarations(), []string{
		"String customer", "BigDecimal total", "Status status", "Date createdAt", "Set<String> tags", "List<Order.Item> items", "int attempts",
	})
	te.Equal(t, "the chain", chainOf(order), []string{"com.shop.Order", "com.shop.Entity"})
	te.Equal(t, "the inherited fields", order.Parent.Declarations(), []string{"K id"})
	te.Equal(t, "Serializable through its superclass", order.IsSerializable(), true)
}

func TestAnAppsClassWithANameOfTheJDKKeepsItsPackage(t *testing.T) {
	te.Equal(t, "the declaration", te.Must(changedUser(t, "Ljava/lang/Long;", "[Lcom/shop/Date;")).Declarations()[0], "com.shop.Date[] id")
}

func TestSupertypesThatAreMissingOrTheJDKs(t *testing.T) {
	te.Fails(t, te.ErrOf(changedUser(t, "java/lang/Object", "com/lib/Base")), classpath.ErrMissing, "com.shop.User extends com.lib.Base")
	te.Equal(t, "Serializable, if a missing interface may be", te.Must(changedUser(t, "java/io/Serializable", "com/lib/Dto")).IsSerializable(), true)
	te.Equal(t, "Serializable, if no interface is", te.Must(changedUser(t, "java/io/Serializable", "java/lang/Cloneable")).IsSerializable(), false)
	codectest.WantError(t, te.Must(changedUser(t, "java/lang/Object", "java/lang/Thread")).CheckSuperclass(), "extends java.lang.Thread")

	event := te.Must(changedUser(t, "java/lang/Object", "java/util/EventObject"))
	te.OK(t, event.CheckSuperclass())
	te.Equal(t, "an event's chain", chainOf(event), []string{"com.shop.User", javaclass.EventObject})
}

func TestClassesThatAreCollections(t *testing.T) {
	loader := codectest.Loader(t, shop.Classes())
	for name, want := range map[string]schema.Kind{"Catalog$Attributes": schema.Map, "Catalog$Page": schema.List, "Catalog": 0} {
		te.Equal(t, name, te.Must(loader.Load("com.shop."+name)).CollectionKind(), want)
	}
	te.Equal(t, "what Page extends", te.Must(loader.Load("com.shop.Catalog$Page")).Extends().String(), "ArrayList<E>")
	codectest.WantError(t, te.ErrOf(te.Must(changedUser(t, "java/io/Serializable", "java/util/Map")).ContentsField()), "0 of its fields could hold")
}

func TestEachCodecHasItsOwnObstacles(t *testing.T) {
	obstacles := func(c *javaclass.Class) []string { return []string{c.KryoObstacle(), c.SerialObstacle()} }
	loader := codectest.Loader(t, shop.Classes())
	te.Equal(t, "User", obstacles(te.Must(loader.Load("com.shop.User"))), []string{"", ""})
	te.Equal(t, "Signed", obstacles(te.Must(loader.Load("com.shop.Catalog$Signed"))), []string{"", "its writeObject method writes data of its own"})
	te.Equal(t, "an Externalizable", obstacles(te.Must(changedUser(t, "java/io/Serializable", "java/io/Externalizable"))),
		[]string{"", "it writes itself, as an Externalizable"})
	te.Equal(t, "a KryoSerializable", obstacles(te.Must(changedUser(t, "java/io/Serializable", "com/esotericsoftware/kryo/KryoSerializable"))),
		[]string{"it writes itself, as a KryoSerializable", ""})
}

func TestKryoMisreadsAGenericClassInsideItself(t *testing.T) {
	loader := codectest.Loader(t, shop.Classes())
	box := te.Must(loader.Load("com.shop.Catalog$Box"))
	of := func(arg *classfile.Type) *classfile.Type {
		return &classfile.Type{Name: box.Name, Args: []*classfile.Type{arg}}
	}
	te.Equal(t, "Box<String>", loader.KryoGenericsObstacle(box, of(classfile.Named("java.lang.String"))), "")

	const field = "Lcom/shop/Catalog$Box<TT;>;"
	raw := codectest.Loader(t, shop.Classes().Replace("com/shop/Catalog$Box.class", field, "Lcom/shop/Catalog$Box;"))
	te.Equal(t, "Box<String> with a raw Box inside", raw.KryoGenericsObstacle(te.Must(raw.Load(box.Name)), of(classfile.Named("java.lang.String"))),
		"Kryo applies the type arguments of Catalog.Box<String> to the other Box inside it too")
}

func TestAClassAndItsStructHaveOneFingerprint(t *testing.T) {
	loader := codectest.Loader(t, shop.Classes())
	codec := kryo.New[any](kryo.WithClasses(shop.Order{}, shop.Catalog{}, shop.User{}))
	fingerprints := te.Must((*typed.Codec[any])(codec).Schema()).Fingerprints()
	te.Equal(t, "classes", len(fingerprints), 10)
	for class, ofStruct := range fingerprints {
		te.Equal(t, class, te.Must(te.Must(loader.Load(class)).Fingerprint()), ofStruct[0])
	}
	for from, to := range map[string]string{"name": "nick", "Ljava/lang/Long;": "J"} {
		if te.Must(te.Must(changedUser(t, from, to)).Fingerprint()) == fingerprints["com.shop.User"][0] {
			t.Errorf("User keeps its fingerprint when %s becomes %s", from, to)
		}
	}
}
