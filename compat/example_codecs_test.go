package compat_test

import (
	"fmt"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/kryo"
)

// Many Java programs turn their objects into JSON themselves, and offer the text
// to a queue that has the default codec.
func ExampleInString() {
	type Order struct {
		ID int64 `json:"id"`
	}
	codec := compat.InString(kryo.New[string](), compat.JSON[Order]())

	order, err := codec.Decode([]byte("\x03{\"id\":42\xfd"))
	fmt.Println(order.ID, err)
	// Output: 42 <nil>
}

func ExampleDetect() {
	fmt.Println(compat.Detect([]byte("\x03order-4\xb2")))
	fmt.Println(compat.Detect([]byte(`{"@class":"com.shop.Order","orderId":42}`)))
	// Output:
	// kryo
	// jackson
}

func ExampleDouble() {
	payload, err := compat.Double().Encode(10_000_000)
	fmt.Println(string(payload), err)
	// Output: 1.0E7 <nil>
}
