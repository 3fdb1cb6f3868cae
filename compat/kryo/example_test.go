package kryo_test

import (
	"bytes"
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

func (Item) JavaClass() string { return "com.shop.Item" }

func Example() {
	payload, err := kryo.New[Item]().Encode(Item{SKU: "book", Count: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", payload)
	// Output: "\x01\x00com.shop.Ite\xed\x04boo\xeb"
}

// Have Java offer an object whose fields all differ and none is null, and copy
// the payload that redis-cli prints. The first check finds swapped fields, and
// the second shows that Java can remove what Go offers.
func Example_captured() {
	captured := []byte("\x01\x00com.shop.Ite\xed\x04boo\xeb")
	want := Item{SKU: "book", Count: 2}
	codec := kryo.New[Item]()

	got, err := codec.Decode(captured)
	fmt.Println("same value:", err == nil && got == want)

	payload, err := codec.Encode(want)
	fmt.Println("same bytes:", err == nil && bytes.Equal(payload, captured))
	// Output:
	// same value: true
	// same bytes: true
}

// Event stands for an abstract class with one field, and with the subclasses
// Shipped and Refunded.
type Event interface{ EventID() int64 }

type Base struct{ ID int64 }

func (b Base) EventID() int64 { return b.ID }

type Shipped struct {
	Base
	Carrier string
}

type Refunded struct {
	Base
	Cents int64
}

func (Shipped) JavaClass() string  { return "com.shop.Shipped" }
func (Refunded) JavaClass() string { return "com.shop.Refunded" }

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
