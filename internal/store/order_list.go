package store

import (
	"context"

	"github.com/rdelay/rdelay/internal/link"
)

var setOrderListScript = link.NewScript("set_order_list", link.Repeatable)

// OrderList says whether a queue keeps its order list.
type OrderList string

// The settings.
const (
	OrderListOn         OrderList = "on"
	OrderListOff        OrderList = "off"
	OrderListRebuilding OrderList = "rebuilding" // a sort turns it on
)

// SetOrderList turns the list off, or begins to rebuild one that is off, and returns
// the setting after that. A list that is longer than the timeout set stays.
func (q *Queue) SetOrderList(ctx context.Context, setting OrderList) (OrderList, error) {
	reply, err := q.run(ctx, q.link.Borrowed, setOrderListScript, string(setting))
	return OrderList(reply.Text()), err
}
