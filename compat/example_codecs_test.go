package compat_test

import (
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jackson"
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

// Price stands for a BigDecimal with two decimals.
type Price struct{ amount big.Rat }

func (p *Price) MarshalJava() (json.Number, error) { return json.Number(p.amount.FloatString(2)), nil }

func (p *Price) UnmarshalJava(number json.Number) error {
	return p.amount.UnmarshalText([]byte(number))
}

func ExampleMarshaler() {
	codec := jackson.New[*Price]()

	price, err := codec.Decode([]byte(`["java.math.BigDecimal",19.9]`))
	fmt.Println(&price.amount, err)
	payload, err := codec.Encode(price)
	fmt.Println(string(payload), err)
	// Output:
	// 199/10 <nil>
	// ["java.math.BigDecimal",19.90] <nil>
}
