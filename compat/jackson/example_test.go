package jackson_test

import (
	"fmt"
	"log"
	"time"

	"github.com/rdelay/rdelay/compat/jackson"
)

// Order stands for
//
//	public class Order { Long orderId; List<String> tags; Date createdAt; }
type Order struct {
	OrderID   *int64
	Tags      []string
	CreatedAt time.Time
}

func (Order) JavaClass() string { return "com.shop.Order" }

func Example() {
	payload, err := jackson.New[Order]().Encode(Order{OrderID: new(int64(42)), Tags: []string{"gift"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(payload))
	// Output: {"@class":"com.shop.Order","orderId":["java.lang.Long",42],"tags":["java.util.ArrayList",["gift"]]}
}

// The Java program passes TypedJsonJacksonCodec a mapper with default typing and
// a SimpleDateFormat.
func ExampleWithTyping() {
	codec := jackson.New[Order](
		jackson.WithTyping(jackson.ClassAsWrapperArray),
		jackson.WithDateFormat(time.DateTime, time.FixedZone("GMT+8", 8*60*60)),
	)
	order, err := codec.Decode([]byte(`["com.shop.Order",{"createdAt":["java.util.Date","2024-02-29 20:00:00"],"orderId":42}]`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*order.OrderID, order.CreatedAt)
	// Output: 42 2024-02-29 12:00:00 +0000 UTC
}
