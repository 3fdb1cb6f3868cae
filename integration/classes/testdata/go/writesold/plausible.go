package writesold

import "strings"

// JavaPlausible tells the versions apart, since most payloads fit both.
func (o Order) JavaPlausible() bool {
	return o.Retries >= 0 && o.SKU != nil && strings.HasPrefix(*o.SKU, "sku-")
}
