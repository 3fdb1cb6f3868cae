package compress_test

import (
	"fmt"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/kryo"
)

func ExampleLZ4() {
	codec := compress.LZ4(kryo.New[string]()) // Java's new LZ4Codec()

	payload, _ := codec.Encode(strings.Repeat("order-42 ", 100))
	text, _ := codec.Decode(payload)
	fmt.Println(compat.Detect(payload), len(payload) < 100, len(text))
	// Output: lz4 true 900
}
