package doctor

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/schedule"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// MaxOverdue allows for a few missed polls.
	MaxOverdue = 5 * time.Second
	// maxExpired leaves a worker that restarts the time to recover its leases.
	maxExpired = 10 * time.Second
	// maxIdle is how long items may wait with none taken, and maxBusy while workers hold others.
	maxIdle = 30 * time.Second
	maxBusy = 10 * time.Minute
	// firstLook is how long to watch items that may have been waiting for any time.
	firstLook = 5 * time.Second
)

// Judge returns what is wrong with a queue, by all the rules that need not read its items.
// The most severe comes first.
func Judge(name string, o *Observation) []Finding {
	r := &report{queue: name}
	for _, rule := range []func(*report, *Observation){
		(*report).overdue, (*report).consumers, (*report).workers, (*report).repeats, (*report).orderList, (*report).leftovers,
	} {
		rule(r, o)
	}
	slices.SortStableFunc(r.findings, func(a, b Finding) int { return CompareSeverity(a.Severity, b.Severity) })
	return r.findings
}

// Unreadable returns the finding for a queue that could not be read.
func Unreadable(name string, err error) Finding {
	r := &report{queue: name}
	switch check := r.rdelay("doctor", ""); {
	case errors.Is(err, fault.ErrWrongType):
		return *r.add(SeverityError, TopicKeyType, err.Error(), cure{"Find out what wrote that key, rename or delete it, and check again.", check})
	case link.Denied(err):
		return *r.add(SeverityError, TopicPermissions, "the queue cannot be read: "+err.Error(), cure{"See what the ACL must grant.", check})
	default:
		return *r.add(SeverityError, TopicUnreachable, err.Error(), cure{"Mend that, and check again.", check})
	}
}

func (r *report) overdue(o *Observation) {
	if overdue := o.Overdue(); overdue > MaxOverdue {
		r.add(SeverityError, TopicOverdue, fmt.Sprintf("the oldest pending item has been due for %v", overdue.Round(time.Second)),
			cure{"Nothing is transferring, or not fast enough. Run a transfer for the queue.", r.transfer()}).about(store.StatePending, overdue)
	}
}

func (r *report) consumers(o *Observation) {
	if o.Ready == 0 || !o.PausedSince.IsZero() {
		return
	}
	start := cure{
		"Start or restart the program that takes from this queue: Java's take loop, or Go's worker or Take. If it is running, " +
			"it is stuck, or it opens another name, as with braces. The items are kept, and the command shows whose they are.",
		r.rdelay("ls", "--state ready"),
	}
	wait, idle := o.ReadyWait.Round(time.Second), o.ReadyIdle.Round(time.Second)
	problem := fmt.Sprintf("none of the ready items (%d) has been taken for %v, and the oldest has waited %v", o.Ready, idle, wait)
	if o.untouched && wait == idle {
		problem = fmt.Sprintf("none of the ready items (%d) was taken in the %v that they were watched, and Redis does not show when they came", o.Ready, idle)
	}
	switch {
	case o.handled() > 0 && o.ReadyIdle > maxBusy:
		r.add(SeverityWarning, TopicConsumer, problem, cure{"Workers hold other items, so their handlers are stuck or too few. See what they hold.", r.rdelay("ls", "--state in-flight")}).
			about(store.StateInFlight, o.ReadyWait).Summary = "Workers busy"
	case o.handled() > 0:
	case o.ReadyIdle > maxIdle:
		r.add(SeverityError, TopicConsumer, problem, start).about(store.StateReady, o.ReadyWait)
	case o.untouched && o.ReadyIdle >= firstLook:
		r.add(SeverityWarning, TopicConsumer, problem, start).about(store.StateReady, o.ReadyWait)
	}
}

func (r *report) workers(o *Observation) {
	const advice = "Start or restart the Go program that runs this queue's worker; Java and Take cannot reach these items. If it is running, " +
		"its log says why it cannot claim. It retries them by itself, and the command shows them."
	expired, due := o.Now.Sub(o.ExpiredSince), o.Now.Sub(o.retriesSince)
	switch {
	case o.Expired > 0 && o.handled() == 0 && expired > maxExpired:
		problem := fmt.Sprintf("leases have expired (%d), the first %v ago, and no worker has recovered them", o.Expired, expired.Round(time.Second))
		if o.RetriesDue > 0 {
			problem += fmt.Sprintf("; retries are due too (%d)", o.RetriesDue)
		}
		r.add(SeverityError, TopicWorker, problem, cure{advice, r.rdelay("ls", "--state in-flight,retrying")}).about(store.StateInFlight, expired)
	case o.RetriesDue > 0 && o.unattended() && due > maxIdle:
		r.add(SeverityError, TopicWorker, fmt.Sprintf("retries are due (%d), the first for %v, and no worker holds an item", o.RetriesDue, due.Round(time.Second)),
			cure{advice, r.rdelay("ls", "--state retrying")}).about(store.StateRetrying, due)
	}
}

// repeats names only the one that is furthest behind.
func (r *report) repeats(o *Observation) {
	list := r.rdelay("repeat ls", "")
	if !o.RepeatsWhole {
		r.add(SeverityError, TopicRepeat, "part of a repeat is lost, as after an eviction, so it never falls due",
			cure{"See which repeats are left, and declare the others again, as by restarting their program.", list}).Summary = "Repeat lost"
	}
	behind := o.Now.Sub(o.NextRepeat.Due)
	if o.NextRepeat.Due.IsZero() || behind <= MaxOverdue {
		return
	}
	fix := cure{"Only a Go process that transfers adds the next occurrence. Run a transfer for the queue.", r.transfer()}
	if s, err := schedule.Parse(schedule.Text(o.NextRepeat.Schedule)); err != nil {
		fix = cure{fmt.Sprintf("Its schedule cannot be followed here: %v. Declare it again, or stop it.", err), list}
	} else if s.Interval == 0 {
		fix.advice += " If one is running, its log says whether it lacks the time zone."
	}
	r.add(SeverityError, TopicRepeat, fmt.Sprintf("the repeat %.100q is %v behind", o.NextRepeat.Name, behind.Round(time.Second)), fix).Age = behind
}

func (r *report) repair() cure {
	return cure{"Repair it. That drops nothing, and the queue may stay in use.", r.rdelay("doctor", "--repair --yes")}
}

func lengthsDisagree(s store.Stats) bool {
	return s.Listed > s.Pending || s.Listed < s.Pending && s.OrderList == store.OrderListOn
}

func (r *report) orderList(o *Observation) {
	switch turnOn := r.rdelay("order-list", "on --yes"); o.OrderList {
	case store.OrderListOff:
		r.add(SeverityNote, TopicOrderListOff, "the order list is off, so Java cannot cancel, count or list the pending items",
			cure{"If that is not meant, turn it on.", turnOn})
	case store.OrderListRebuilding:
		r.add(SeverityWarning, TopicOrderListOff, "the order list is being rebuilt, and until then Java cannot cancel",
			cure{"A process that transfers finishes that. If this finding stays, finish it yourself.", turnOn}).Summary = "Order list rebuilding"
	case store.OrderListOn:
	}
	if lengthsDisagree(o.Stats) {
		r.add(SeverityError, TopicOrderList, fmt.Sprintf("the order list's length is %d and the timeout set's is %d, as after an eviction", o.Listed, o.Pending), r.repair())
	}
}

// leftovers are the items that wait for a person.
func (r *report) leftovers(o *Observation) {
	const decide = "Look at them, and then send them back or purge them."
	if o.SetAside > 0 {
		r.add(SeverityWarning, TopicSetAside, fmt.Sprintf("entries set aside: %d", o.SetAside), cure{decide, r.rdelay("dead ls", "--set-aside")}).State = store.StateSetAside
	}
	if o.Dead > 0 {
		r.add(SeverityWarning, TopicDead, fmt.Sprintf("items that were given up on: %d", o.Dead), cure{decide, r.rdelay("dead ls", "")}).State = store.StateDead
	}
	if o.InTransit > 0 {
		r.add(SeverityWarning, TopicMove, fmt.Sprintf("a move is under way or was cut off; items in transit: %d", o.InTransit),
			cure{"Unless it is still running, run it again, with its destination in NEW_URL. Until then nobody delivers those items.", r.rdelay("move", `--to-url "$NEW_URL" --yes`)})
	}
	if !o.PausedSince.IsZero() {
		paused := max(o.Now.Sub(o.PausedSince), 0)
		r.add(SeverityWarning, TopicPaused, fmt.Sprintf("workers have been paused for %v; items that wait for them: %d", paused.Round(time.Second), o.Ready+o.RetriesDue),
			cure{"When they may go on, resume them.", r.rdelay("resume", "")}).about(store.StateReady, paused)
	}
}
