package msgpack_test

import (
	"fmt"

	"github.com/rdelay/rdelay/compat/msgpack"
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
	item, err := msgpack.New[Item]().Decode([]byte("\x83\xa6@class\xadcom.shop.Item\xa5count\x02\xa3sku\xa4book"))
	fmt.Println(item.SKU, item.Count, err)
	// Output: book 2 <nil>
}
