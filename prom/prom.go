// Package prom turns what an rdelay client does into Prometheus metrics.
//
//	metrics := prom.New()
//	prometheus.MustRegister(metrics)
//	client := rdelay.NewClient(rdb, rdelay.WithObserver(metrics))
//
// docs/monitoring.md lists the metrics, and deploy/alerts.yml has alerts.
package prom

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rdelay/rdelay"
)

// Observer is an [rdelay.Observer] and a [prometheus.Collector]. It never asks Redis,
// so a scrape costs Redis nothing. Several clients may share one.
//
// Each metric has the label "queue". A name that is not UTF-8, or that starts with a
// double quote, appears there as a Go string literal.
type Observer struct {
	all []vector

	offers, handled, workerErrors labelled

	transferred, setAside, transferErrors, timeouts, abandoned            *prometheus.CounterVec
	pending, ready, overdue, lastTransfer, paused                         *prometheus.GaugeVec
	inFlight, retrying, dead, readyWait                                   *prometheus.GaugeVec
	outboxSent, outboxReplayed, outboxOverdue, outboxLosses, outboxErrors *prometheus.CounterVec
	outboxLag                                                             *prometheus.GaugeVec
	transferLateness, lateness, handlerDuration                           *prometheus.HistogramVec
}

// vector is a metric's series.
type vector interface {
	prometheus.Collector
	DeleteLabelValues(...string) bool
}

// labelled is a counter with a second label, whose values are known.
type labelled struct {
	*prometheus.CounterVec

	values []string
}

// create starts a queue's series at 0, or increase() would miss the first event.
func (c labelled) create(queue string) {
	for _, value := range c.values {
		c.WithLabelValues(queue, value)
	}
}

// drop names each series, since a search by one label reads those of every queue.
func (c labelled) drop(queue string) {
	for _, value := range c.values {
		c.DeleteLabelValues(queue, value)
	}
}

func newLabelled[V ~string](o *Observer, name, help, label string, values ...V) labelled {
	c := labelled{CounterVec: o.counter(name, help, label)}
	for _, value := range values {
		c.values = append(c.values, string(value))
	}
	return c
}

var (
	_ rdelay.Observer      = (*Observer)(nil)
	_ prometheus.Collector = (*Observer)(nil)
)

// New returns an observer that is not yet registered.
func New() *Observer {
	o := &Observer{}
	o.offers = newLabelled(o, "offers_total", "Offers, by result: stored, duplicate or failed.", "result", "stored", "duplicate", "failed")
	o.transferred = o.counter("transferred_total", "Items that this process moved to the ready list.")
	o.setAside = o.counter("set_aside_total", "Malformed entries that this process set aside.")
	o.transferErrors = o.counter("transfer_errors_total", "Runs of the transfer that failed.")
	o.handled = newLabelled(o, "handled_total", "Attempts by workers, by outcome.", "outcome",
		rdelay.OutcomeAcknowledged, rdelay.OutcomeRetried, rdelay.OutcomeSnoozed, rdelay.OutcomeDead,
		rdelay.OutcomeReturned, rdelay.OutcomeLeaseLost, rdelay.OutcomeUnknown)
	o.workerErrors = newLabelled(o, "worker_errors_total", "Steps of workers that failed and will be tried again, by step.", "step",
		rdelay.StepClaim, rdelay.StepRenew, rdelay.StepSettle, rdelay.StepRateLimit)
	o.timeouts = o.counter("handler_timeouts_total", "Attempts that failed after their timeout.")
	o.abandoned = o.counter("handlers_abandoned_total", "Handlers that ignored their timeout, and were left running.")
	o.paused = o.gauge("paused", "1 while this process's worker finds the queue paused, and otherwise 0.")
	o.pending = o.gauge("pending_items", "Items not yet transferred, at the last transfer.")
	o.ready = o.gauge("ready_items", "Items that were waiting for a consumer when the last transfer began.")
	o.overdue = o.gauge("overdue_seconds", "How long the oldest pending item had been due, after the last transfer.")
	o.lastTransfer = o.gauge("last_transfer_timestamp_seconds", "When the transfer last ran without an error, or 0 if it never has.")
	o.inFlight = o.gauge("in_flight_items", "Items that any worker has under a lease.")
	o.retrying = o.gauge("retrying_items", "Items that wait for a retry or the end of a snooze.")
	o.dead = o.gauge("dead_items", "Dead letters.")
	o.readyWait = o.gauge("ready_wait_seconds", "How long the oldest ready item has waited, at least.")
	o.transferLateness = o.histogram("transfer_lateness_seconds", "How late the latest item was, for each transfer that moved any.")
	o.lateness = o.histogram("lateness_seconds", "Time from when an item fell due until it was acknowledged.", 900, 3600, 6*3600, 24*3600)
	o.handlerDuration = o.histogram("handler_duration_seconds", "Time spent in workers' handlers.")
	o.outboxSent = o.counter("outbox_sent_total", "Offers and cancels that this process's relay applied to Redis.")
	o.outboxReplayed = o.counter("outbox_replayed_total", "Offers and cancels that the relay sent again, since Redis had lost them.")
	o.outboxOverdue = o.counter("outbox_replayed_overdue_total", "Replayed offers that were already due, and so may be delivered twice.")
	o.outboxLosses = o.counter("outbox_losses_total", "Times that the relay found Redis to have lost data.")
	o.outboxErrors = o.counter("outbox_errors_total", "Steps of the relay that failed and will be tried again.")
	o.outboxLag = o.gauge("outbox_lag_seconds", "The age of the oldest committed change that Redis lacks.")
	return o
}

const namespace = "rdelay"

var buckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300}

func (o *Observer) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return keep(o, prometheus.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, append([]string{"queue"}, labels...)))
}

func (o *Observer) gauge(name, help string) *prometheus.GaugeVec {
	return keep(o, prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, []string{"queue"}))
}

func (o *Observer) histogram(name, help string, longer ...float64) *prometheus.HistogramVec {
	return keep(o, prometheus.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: slices.Concat(buckets, longer)}, []string{"queue"}))
}

func keep[C vector](o *Observer, collector C) C {
	o.all = append(o.all, collector)
	return collector
}

// Describe implements [prometheus.Collector].
func (o *Observer) Describe(descriptions chan<- *prometheus.Desc) {
	for _, collector := range o.all {
		collector.Describe(descriptions)
	}
}

// Collect implements [prometheus.Collector].
func (o *Observer) Collect(metrics chan<- prometheus.Metric) {
	for _, collector := range o.all {
		collector.Collect(metrics)
	}
}

// Observe implements [rdelay.Observer].
func (o *Observer) Observe(event rdelay.Event) {
	switch event := event.(type) {
	case rdelay.OpenEvent:
		o.offers.create(label(event.Queue))
	case rdelay.ReleaseEvent:
		o.drop(label(event.Queue))
	case rdelay.OfferEvent:
		queue := label(event.Queue)
		o.offers.WithLabelValues(queue, "stored").Add(float64(event.Stored))
		o.offers.WithLabelValues(queue, "duplicate").Add(float64(event.Duplicates))
		o.offers.WithLabelValues(queue, "failed").Add(float64(event.Failed))
	case rdelay.TransferEvent:
		o.observeTransfer(label(event.Queue), event)
	case rdelay.HandleEvent:
		o.observeAttempt(label(event.Queue), event)
	case rdelay.StatsEvent:
		o.observeStats(label(event.Queue), event)
	case rdelay.OutboxEvent:
		o.observeOutbox(label(event.Queue), event)
	case rdelay.WorkerEvent:
		o.observeWorker(label(event.Queue), event)
	case rdelay.WorkerErrorEvent:
		o.workerErrors.WithLabelValues(label(event.Queue), string(event.Step)).Inc()
	}
}

func (o *Observer) drop(queue string) {
	for _, metric := range o.all {
		metric.DeleteLabelValues(queue) // it finds nothing where there is a second label
	}
	o.offers.drop(queue)
	o.handled.drop(queue)
	o.workerErrors.drop(queue)
}

func (o *Observer) observeWorker(queue string, event rdelay.WorkerEvent) {
	o.handled.create(queue)
	o.workerErrors.create(queue)
	o.timeouts.WithLabelValues(queue)
	o.lateness.WithLabelValues(queue)
	o.abandoned.WithLabelValues(queue)
	if paused := o.paused.WithLabelValues(queue); event.Paused {
		paused.Set(1)
	} else {
		paused.Set(0)
	}
}

func (o *Observer) observeAttempt(queue string, event rdelay.HandleEvent) {
	o.handled.WithLabelValues(queue, string(event.Outcome)).Inc()
	if event.Duration > 0 {
		o.handlerDuration.WithLabelValues(queue).Observe(event.Duration.Seconds())
	}
	if event.Lateness > 0 {
		o.lateness.WithLabelValues(queue).Observe(event.Lateness.Seconds())
	}
	if errors.Is(event.Err, rdelay.ErrHandlerTimeout) {
		o.timeouts.WithLabelValues(queue).Inc()
	}
	if event.Abandoned {
		o.abandoned.WithLabelValues(queue).Inc()
	}
}

func (o *Observer) observeStats(queue string, event rdelay.StatsEvent) {
	for gauge, value := range map[*prometheus.GaugeVec]float64{
		o.inFlight: float64(event.InFlight), o.retrying: float64(event.Retrying), o.dead: float64(event.Dead), o.readyWait: event.ReadyWait.Seconds(),
	} {
		if event.Err != nil {
			gauge.DeleteLabelValues(queue) // an old value would pass for today's
		} else {
			gauge.WithLabelValues(queue).Set(value)
		}
	}
}

func (o *Observer) observeOutbox(queue string, event rdelay.OutboxEvent) {
	o.outboxSent.WithLabelValues(queue).Add(float64(event.Sent))
	o.outboxReplayed.WithLabelValues(queue).Add(float64(event.Replayed))
	o.outboxOverdue.WithLabelValues(queue).Add(float64(event.Overdue))
	o.outboxLosses.WithLabelValues(queue).Add(float64(event.Losses))
	o.outboxLag.WithLabelValues(queue).Set(event.Lag.Seconds())
	if failures := o.outboxErrors.WithLabelValues(queue); event.Err != nil {
		failures.Inc()
	}
}

func (o *Observer) observeTransfer(queue string, event rdelay.TransferEvent) {
	// Both exist from the first event on, so that alerts have a series to look at.
	failures, lastTransfer := o.transferErrors.WithLabelValues(queue), o.lastTransfer.WithLabelValues(queue)
	if event.Err != nil {
		failures.Inc()
		return
	}
	lastTransfer.SetToCurrentTime()
	o.transferred.WithLabelValues(queue).Add(float64(event.Moved))
	o.setAside.WithLabelValues(queue).Add(float64(event.SetAside))
	o.pending.WithLabelValues(queue).Set(float64(event.Pending))
	// No consumer has had a chance at the items just moved. With them, a busy queue
	// would never show 0.
	o.ready.WithLabelValues(queue).Set(float64(event.Ready - event.Moved))
	o.overdue.WithLabelValues(queue).Set(event.Overdue.Seconds())
	if event.Moved > 0 {
		o.transferLateness.WithLabelValues(queue).Observe(event.Lateness.Seconds())
	}
}

// label gives each name a value of its own that is valid UTF-8, as Prometheus demands.
func label(queue string) string {
	if !utf8.ValidString(queue) || strings.HasPrefix(queue, `"`) {
		return strconv.Quote(queue)
	}
	return queue
}
