package corpus

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat"
)

// These types mirror the classes in JdkModel.java, field for field.
type (
	wide int16 // an enum of 65 constants, so its EnumSet is of another class

	jdkValues struct {
		Type    compat.ClassName
		Types   []compat.ClassName
		Big     *big.Int
		Bigs    []*big.Int
		Unit    compat.TimeUnit
		Letters []uint16 `java:",array"`
		Boxed   *big.Int `java:",object"`
	}
	clocks struct {
		Timeout  time.Duration
		Pauses   []*time.Duration
		Opens    time.Time   `java:",localtime"`
		Hours    []time.Time `java:",elem.localtime"`
		Offset   time.Time   `java:",offsetdatetime"`
		Zoned    time.Time   `java:",zoneddatetime"`
		Meetings []time.Time `java:",elem.zoneddatetime"`
	}
	enumSets struct {
		Statuses   map[status]struct{} `java:",enumset"`
		Priorities []priority          `java:",enumset"`
		Wide       map[wide]struct{}   `java:",enumset"`
		Each       [][]status          `java:",elem.enumset"`
	}
	enumMaps struct {
		Counts map[status]int64          `java:",enummap"`
		Items  map[compat.TimeUnit]*item `java:",enummap"`
	}
	views struct {
		Items  []*item          `java:",unmodifiable"`
		Labels map[string]int64 `java:",unmodifiable"`
		Rows   [][]string       `java:",elem.unmodifiable"`
		Tags   []string         `java:",set,unmodifiable"`
		Title  string
	}

	attributes map[string]any
	tagList    []string
	ranking    map[string]int32
	bag[E any] []E
	subclasses struct {
		Attributes attributes
		Tags       tagList
		Ranking    ranking
		Bag        bag[int64]
		Lists      []tagList
	}
	page struct {
		Items []item `java:",extends"`
		Total int32
	}

	// These stand for supported types through compat.Marshaler.
	cents    struct{ amount int64 }
	sequence struct{ text string }
	sku      struct{ code string }
	hooked   struct {
		Price    cents
		Discount *cents
		Parts    []cents
		Number   sequence
		Boxed    *sequence
		Article  sku
	}
)

// The JSONObject of three libraries.
type (
	fastjson2Object map[string]any
	fastjsonObject  struct {
		Map map[string]any `java:",contents"`
	}
	hutoolObject struct {
		mapWrapper
		Config *hutoolConfig
	}
	mapWrapper struct {
		_   struct{}       `java:",writeobject"`
		Raw map[string]any `java:",contents,linkedhashmap,declared=java.util.Map"`
	}
	hutoolConfig struct {
		KeyComparator                                                           any `java:",declared=java.util.Comparator"`
		DateFormat                                                              *string
		IgnoreError, IgnoreCase, IgnoreNullValue                                bool
		TransientSupport, StripTrailingZeros, CheckDuplicate, WriteLongAsString bool
	}
)

func (wide) JavaClass() string            { return "com.shop.Wide" }
func (jdkValues) JavaClass() string       { return "com.shop.JdkValues" }
func (clocks) JavaClass() string          { return "com.shop.Clocks" }
func (enumSets) JavaClass() string        { return "com.shop.EnumSets" }
func (enumMaps) JavaClass() string        { return "com.shop.EnumMaps" }
func (views) JavaClass() string           { return "com.shop.Views" }
func (attributes) JavaClass() string      { return "com.shop.Attributes" }
func (tagList) JavaClass() string         { return "com.shop.TagList" }
func (ranking) JavaClass() string         { return "com.shop.Ranking" }
func (bag[E]) JavaClass() string          { return "com.shop.Bag" }
func (subclasses) JavaClass() string      { return "com.shop.Subclasses" }
func (page) JavaClass() string            { return "com.shop.Page" }
func (hooked) JavaClass() string          { return "com.shop.Hooked" }
func (fastjson2Object) JavaClass() string { return "com.alibaba.fastjson2.JSONObject" }
func (fastjsonObject) JavaClass() string  { return "com.alibaba.fastjson.JSONObject" }
func (hutoolObject) JavaClass() string    { return "cn.hutool.json.JSONObject" }
func (mapWrapper) JavaClass() string      { return "cn.hutool.core.map.MapWrapper" }
func (hutoolConfig) JavaClass() string    { return "cn.hutool.json.JSONConfig" }

func (attributes) JavaExtends() string      { return "java.util.LinkedHashMap" }
func (ranking) JavaExtends() string         { return "java.util.TreeMap" }
func (fastjson2Object) JavaExtends() string { return "java.util.LinkedHashMap" }

func (wide) JavaConstants() []string {
	names := make([]string, 65)
	for i := range names {
		names[i] = "W" + strconv.Itoa(i)
	}
	return names
}

// MarshalJava gives a number with a last digit that is not zero, which every codec keeps.
func (c cents) MarshalJava() (json.Number, error) {
	return json.Number(fmt.Sprintf("%d.5", c.amount)), nil
}

func (c *cents) UnmarshalJava(number json.Number) (err error) {
	c.amount, err = strconv.ParseInt(strings.TrimSuffix(string(number), ".5"), 10, 64)
	return err
}

func (s sequence) MarshalJava() (int64, error) { return strconv.ParseInt(s.text, 10, 64) }

func (s *sequence) UnmarshalJava(n int64) error {
	s.text = strconv.FormatInt(n, 10)
	return nil
}

func (s sku) MarshalJava() (item, error) { return item{SKU: s.code}, nil }

func (s *sku) UnmarshalJava(i item) error {
	s.code = i.SKU
	return nil
}
