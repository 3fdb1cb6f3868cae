package admin_test

import (
	"context"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/admin"
)

// threeTasks returns a queue with a task due at 9, 10 and 11 o'clock.
func threeTasks(ctx context.Context) (q *admin.Queue, stop func()) {
	_, client, stop := embedded()
	q, err := admin.Open(client, "tasks")
	if err != nil {
		panic(err)
	}
	for i, task := range []string{"sms to Ann", "mail to Bo", "sms to Cy"} {
		if _, err := q.Offer(ctx, []byte(task), admin.At(time.Date(2090, 1, 5, 9+i, 0, 0, 0, time.UTC))); err != nil {
			panic(err)
		}
	}
	return q, stop
}

// The SMS provider is down, so postpone its tasks by 90 minutes.
func ExampleQueue_Select() {
	ctx := context.Background()
	q, stop := threeTasks(ctx)
	defer stop()

	texts, err := q.Select(ctx, admin.Selector{Contains: "sms"}, admin.SelectOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(texts.Matched, "of", texts.Read, "match") // nothing has changed yet

	outcome, err := texts.Reschedule(ctx, admin.By(90*time.Minute), admin.ActionOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", outcome)
	for item, err := range q.Items(ctx, admin.StatePending) {
		if err != nil {
			panic(err)
		}
		fmt.Println(item.Time.UTC().Format("15:04"), string(item.Payload))
	}
	// Output:
	// 2 of 3 match
	// {Changed:2 Gone:0 Unknown:0 Left:0}
	// 10:00 mail to Bo
	// 10:30 sms to Ann
	// 12:30 sms to Cy
}

func ExampleQueue_Page() {
	ctx := context.Background()
	q, stop := threeTasks(ctx)
	defer stop()

	for options := (admin.PageOptions{Limit: 2}); ; {
		page, err := q.Page(ctx, admin.Selector{}, options)
		if err != nil {
			panic(err)
		}
		fmt.Println("a page of", len(page.Items), "starts with", string(page.Items[0].Payload))
		if options.Cursor = page.Next; page.Next == "" {
			break
		}
	}
	// Output:
	// a page of 2 starts with sms to Ann
	// a page of 1 starts with sms to Cy
}
