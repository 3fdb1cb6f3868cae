package corpus

import (
	"encoding/json"
	"time"

	"github.com/google/uuid"
)

// These types mirror the classes in ../peer/com/shop/Model.java, field for field.
type (
	status   string
	priority int
	timeUnit string

	item struct {
		SKU   string
		Count int32
	}
	order struct {
		OrderID   int64
		Customer  string
		Coupon    *string
		Quantity  int32
		ParentID  *int64
		Total     float64
		Paid      bool
		Status    status
		CreatedAt time.Time
		Items     []item
	}
	primitives struct {
		Flag   bool
		Tiny   int8
		Small  int16
		Letter uint16
		Medium int32
		Large  int64
		Single float32
		Wide   float64
	}
	boxes struct {
		Flag   *bool
		Tiny   *int8
		Small  *int16
		Letter *uint16
		Medium *int32
		Large  *int64
		Single *float32
		Wide   *float64
		Text   *string
		Data   []byte
		ID     *uuid.UUID
	}
	names struct {
		ID         int32
		OrderID    int32
		HTTPServer int32
		UserIDs    int32
		Link       int32 `java:"URL" json:"link"`
		Hidden     int32 `java:"_hidden"`
		Renamed    int32 `json:"a_renamed,omitempty"`
		IsPaid     bool
		Paid       bool  `java:",getter"`
		Scratch    int32 `java:"-"`
	}
	base struct {
		ID   int64
		Kind string
	}
	shadow struct {
		base
		ID int64
	}
	times struct {
		At       time.Time   `java:",instant"`
		Day      time.Time   `java:",localdate"`
		Local    *time.Time  `java:",localdatetime"`
		History  []time.Time `java:",elem.instant"`
		BoxedDay time.Time   `java:",object,localdate"`
	}
	dates struct {
		Created time.Time
		Updated *time.Time
		Stamp   time.Time `java:",timestamp"`
	}
	formatted struct {
		Local   time.Time `java:",localdatetime,layout=2006/01/02 15:04:05"`
		Day     time.Time `java:",localdate,layout=02.01.2006"`
		Created time.Time `java:",layout=2006-01-02T15:04:05.000-0700,zone=GMT+5:30"`
	}
	amounts struct {
		Price json.Number
		Parts []json.Number
	}
	enums struct {
		Status     status
		Unit       *timeUnit
		Priority   priority
		Statuses   []status
		Priorities []*priority
		Counts     map[status]int32 `java:",treemap"`
	}
	containers struct {
		Strings []*string
		Longs   []int64
		Items   []*item
		Nested  [][]string
		Blobs   [][]byte
		Prices  []*money
		Tags    []string `java:",set"`
		IDs     map[int64]struct{}
		Labels  map[string]*string
		ByID    map[int64]*item
		Groups  map[string][]*int64
		Members map[uuid.UUID][]int32 `java:",elem.set"`
	}
	concrete struct {
		ArrayList  []string            `java:",arraylist"`
		LinkedList []int64             `java:",linkedlist"`
		LinkedSet  []string            `java:",linkedhashset"`
		TreeSet    map[string]struct{} `java:",treeset"`
		HashMap    map[string]int32    `java:",hashmap"`
		LinkedMap  map[string]item     `java:",linkedhashmap"`
		TreeMap    map[string]int64    `java:",treemap"`
		ByUUID     map[uuid.UUID]int16 `java:",treemap"`
		ByNumber   map[int32]string    `java:",treemap"`
		Concurrent map[string]string   `java:",concurrenthashmap"`
	}
	arrayFields struct {
		Flags    []bool      `java:",array"`
		Shorts   []int16     `java:",array"`
		Ints     []int32     `java:",array"`
		Longs    []int64     `java:",array"`
		Floats   []float32   `java:",array"`
		Doubles  []float64   `java:",array"`
		Strings  []*string   `java:",array"`
		Boxed    []*int64    `java:",array"`
		Items    []*item     `java:",array"`
		Prices   []*money    `java:",array"`
		Statuses []status    `java:",array"`
		IDs      []uuid.UUID `java:",array"`
		Grid     [][]int32   `java:",array,elem.array"`
		Blobs    [][]byte    `java:",array"`
		Rows     [][]int64   `java:",elem.array"`
	}
	money struct {
		Cents    int64
		Currency string
	}
	point struct {
		Y, X   int32
		Weight *int64
		Tags   []string
		Price  *money
		Item   *item
		Scores map[string]int64
	}
	finals struct {
		Price  money
		Point  *point
		Points []point
	}
	loose struct {
		Anything any
		Text     string   `java:",object"`
		Number   int64    `java:",object"`
		Price    *money   `java:",object"`
		Strings  []string `java:",object"`
		Mixed    []any
		Longs    []*int64 `java:",elem.object"`
		Extras   map[string]any
		Args     []any `java:",array"`
	}

	event     interface{ isEvent() }
	eventBase struct{ ID int64 }
	shipped   struct {
		eventBase
		Carrier string
	}
	refunded struct {
		eventBase
		Cents int64
	}
	envelope struct {
		First event `java:",declared=com.shop.Event"`
		Rest  []event
	}

	box[V any] struct {
		Value V `java:",typevar"`
	}
	task[P any] struct {
		Payload P            `java:",typevar"`
		History []P          `java:",elem.typevar"`
		ByName  map[string]P `java:",elem.typevar"`
		Box     *box[P]      `java:",elem.typevar"`
		Delay   int64
		Unit    timeUnit
	}
	longTask           struct{ task[int64] }
	listTask           struct{ task[[]string] }
	retriedTask[P any] struct {
		task[P]
		Attempt int32
	}
	wrapped[V any] struct {
		Value V `java:",typevar"`
		Box   box[string]
	}
	generics struct {
		Text    *task[string]
		Number  *task[int64]
		Item    *task[item]
		List    *task[[]string]
		Boxes   []box[string]
		Named   map[string]box[int64]
		Array   []box[string] `java:",array"`
		Twice   box[box[string]]
		Wrapped wrapped[string]
		Retried *retriedTask[string]
	}

	node struct {
		Value    int32
		Next     *node
		Children []node
	}
	blank  struct{}
	blanks struct{ Blanks []*blank }
)

func (base) JavaClass() string           { return "com.shop.Base" }
func (eventBase) JavaClass() string      { return "com.shop.Event" }
func (status) JavaClass() string         { return "com.shop.Status" }
func (priority) JavaClass() string       { return "com.shop.Priority" }
func (timeUnit) JavaClass() string       { return "java.util.concurrent.TimeUnit" }
func (item) JavaClass() string           { return "com.shop.Item" }
func (order) JavaClass() string          { return "com.shop.Order" }
func (primitives) JavaClass() string     { return "com.shop.Primitives" }
func (boxes) JavaClass() string          { return "com.shop.Boxes" }
func (names) JavaClass() string          { return "com.shop.Names" }
func (shadow) JavaClass() string         { return "com.shop.Shadow" }
func (times) JavaClass() string          { return "com.shop.Times" }
func (dates) JavaClass() string          { return "com.shop.Dates" }
func (formatted) JavaClass() string      { return "com.shop.Formatted" }
func (amounts) JavaClass() string        { return "com.shop.Amounts" }
func (enums) JavaClass() string          { return "com.shop.Enums" }
func (containers) JavaClass() string     { return "com.shop.Containers" }
func (concrete) JavaClass() string       { return "com.shop.Concrete" }
func (arrayFields) JavaClass() string    { return "com.shop.ArrayFields" }
func (money) JavaClass() string          { return "com.shop.Money" }
func (point) JavaClass() string          { return "com.shop.Point" }
func (finals) JavaClass() string         { return "com.shop.Finals" }
func (loose) JavaClass() string          { return "com.shop.Loose" }
func (shipped) JavaClass() string        { return "com.shop.Shipped" }
func (*refunded) JavaClass() string      { return "com.shop.Refunded" }
func (envelope) JavaClass() string       { return "com.shop.Envelope" }
func (box[V]) JavaClass() string         { return "com.shop.Box" }
func (task[P]) JavaClass() string        { return "com.shop.Task" }
func (longTask) JavaClass() string       { return "com.shop.LongTask" }
func (listTask) JavaClass() string       { return "com.shop.ListTask" }
func (retriedTask[P]) JavaClass() string { return "com.shop.RetriedTask" }
func (wrapped[V]) JavaClass() string     { return "com.shop.Wrapped" }
func (generics) JavaClass() string       { return "com.shop.Generics" }
func (node) JavaClass() string           { return "com.shop.Node" }
func (blank) JavaClass() string          { return "com.shop.Blank" }
func (blanks) JavaClass() string         { return "com.shop.Blanks" }

func (money) JavaFinal()       {}
func (point) JavaRecord()      {}
func (wrapped[V]) JavaRecord() {}
func (eventBase) isEvent()     {}

func (status) JavaConstants() []string   { return []string{"NEW", "PAID", "CLOSED"} }
func (priority) JavaConstants() []string { return []string{"LOW", "HIGH{}", "NORMAL", "URGENT{}"} }
func (timeUnit) JavaConstants() []string {
	return []string{"NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS", "MINUTES", "HOURS", "DAYS"}
}
