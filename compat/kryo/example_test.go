package kryo_test

import (
	"fmt"
	"log"

	"github.com/rdelay/rdelay/compat/kryo"
)

// Item stands for
//
//	public class Item { String sku; int count; }
type Item struct {
	SKU   string
	Count int32
}

func (Item) JavaClass() string    { return "com.shop.Item" }
func (Item) JavaFields() []string { return []string{"String sku", "int count"} }

func Example() {
	payload, err := kryo.New[Item]().Encode(Item{SKU: "book", Count: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", payload)
	// Output: "\x01\x00com.shop.Ite\xed\x04boo\xeb"
}

// Event stands for an abstract class with one field, and with the subclasses
// Shipped and Refunded.
type Event interface{ EventID() int64 }

type Base struct{ ID int64 }

func (Base) JavaFields() []string { return []string{"long id"} }
func (b Base) EventID() int64     { return b.ID }

type Shipped struct {
	Base
	Carrier string
}

type Refunded struct {
	Base
	Cents int64
}

func (Shipped) JavaClass() string     { return "com.shop.Shipped" }
func (Refunded) JavaClass() string    { return "com.shop.Refunded" }
func (Shipped) JavaFields() []string  { return []string{"String carrier"} }
func (Refunded) JavaFields() []string { return []string{"long cents"} }

func ExampleWithClasses() {
	codec := kryo.New[Event](kryo.WithClasses(Shipped{}, Refunded{}))

	event, err := codec.Decode([]byte("\x01\x00com.shop.Shippe\xe4DH\xcc\x02"))
	if err != nil {
		log.Fatal(err)
	}
	switch event := event.(type) {
	case Shipped:
		fmt.Println(event.ID, "went with", event.Carrier)
	case Refunded:
		fmt.Println(event.ID, "was refunded")
	}
	// Output: 1 went with DHL
}
