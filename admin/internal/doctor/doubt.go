package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/rdelay/rdelay/internal/store"
)

// Judged is a queue with its findings.
type Judged struct {
	Queue    *store.Queue
	Recorded bool
	Findings []Finding
}

// dependsOnName reports whether a finding's cure would deliver to the ready list of the
// queue's name, or its cause may be that consumers read the other one.
func dependsOnName(f Finding) bool {
	return f.Topic == TopicOverdue || f.Topic == TopicConsumer || f.Topic == TopicSubscriber
}

// MentionDoubts rewrites the findings that depend on a name, where Redis does not show whether
// that is "shop" or "{shop}". It asks Redis only about queues that have such findings.
func MentionDoubts(ctx context.Context, queues ...Judged) {
	queues = slices.DeleteFunc(slices.Clone(queues), func(q Judged) bool { return q.Recorded || !slices.ContainsFunc(q.Findings, dependsOnName) })
	stores := make([]*store.Queue, len(queues))
	for i, q := range queues {
		stores[i] = q.Queue
	}
	for i, presence := range store.PresenceOf(ctx, stores) {
		for j := range queues[i].Findings {
			if f := &queues[i].Findings[j]; presence.Name == "" && presence.Err == nil && dependsOnName(*f) {
				f.Problem += fmt.Sprintf("; the name is in doubt, and may be %.100q", store.Twin(f.Queue))
				f.Advice += " First see which name your program passes to getBlockingQueue, and put that in the command."
			}
		}
	}
}
