package marshalling_test

import (
	"fmt"

	"github.com/rdelay/rdelay/compat/marshalling"
)

func Example() {
	text, err := marshalling.New[string]().Decode([]byte("\x04>\border-42"))
	fmt.Println(text, err)
	// Output: order-42 <nil>
}
