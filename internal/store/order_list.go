package store

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	setOrderListScript = link.NewScript("set_order_list", link.Repeatable)
	walkCostScript     = link.NewScript("walk_cost", link.Repeatable)
)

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

// WalkCost is what the order list costs those who remove from it.
type WalkCost struct {
	Longest time.Duration // an estimate of a walk to its middle
	Percent int           // of Redis's time, over about the last 10 s
}

// WalkCost reads a few entries.
func (q *Queue) WalkCost(ctx context.Context) (WalkCost, error) {
	reply, err := q.run(ctx, q.link.Borrowed, walkCostScript, callerClock())
	return WalkCost{Longest: microseconds(reply.At(0)), Percent: reply.At(1).Int()}, err
}
