package prom_test

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/prom"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

// observed returns each series' value or, for a histogram, its sum and count.
func observed(events ...rdelay.Event) map[string]float64 {
	observer, registry := prom.New(), prometheus.NewPedanticRegistry()
	registry.MustRegister(observer)
	for _, event := range events {
		observer.Observe(event)
	}
	values := map[string]float64{}
	for _, family := range te.Must(registry.Gather()) {
		for _, metric := range family.GetMetric() {
			words := []string{family.GetName()}
			for _, label := range metric.GetLabel() {
				words = append(words, label.GetValue())
			}
			series := strings.Join(words, " ")
			if h := metric.GetHistogram(); h != nil {
				values[series+" sum"], values[series+" count"] = h.GetSampleSum(), float64(h.GetSampleCount())
			} else {
				values[series] = metric.GetCounter().GetValue() + metric.GetGauge().GetValue()
			}
		}
	}
	return values
}

var everyKind = []rdelay.Event{
	rdelay.OfferEvent{Queue: "q", Stored: 3, Duplicates: 2},
	rdelay.OfferEvent{Queue: "q", Stored: 1, Failed: 5},
	rdelay.TransferEvent{Queue: "q", Moved: 7, SetAside: 1, Lateness: 250 * time.Millisecond},
	rdelay.TransferEvent{Queue: "q", Pending: 9, Ready: 8, Overdue: 2 * time.Second},
	rdelay.TransferEvent{Queue: "q", Err: errors.New("down")},
	rdelay.HandleEvent{Queue: "q", Outcome: rdelay.OutcomeAcknowledged, Duration: 1500 * time.Millisecond, Lateness: time.Minute},
	rdelay.StatsEvent{Queue: "q", InFlight: 2, Retrying: 500, Dead: 3, ReadyWait: 56 * time.Second},
	rdelay.HandleEvent{Queue: "q", Outcome: rdelay.OutcomeRetried},
	rdelay.WorkerEvent{Queue: "q", Paused: true},
	rdelay.HandleEvent{Queue: "q", Outcome: rdelay.OutcomeDead, ID: "id", Key: "key", Err: rdelay.ErrHandlerTimeout, Abandoned: true},
	rdelay.WorkerErrorEvent{Queue: "q", Step: rdelay.StepRenew},
	rdelay.OutboxEvent{Queue: "q", Sent: 9, Replayed: 6, Overdue: 2, Losses: 1, Lag: 3 * time.Second, Err: errors.New("down")},
	nil,
}

func TestEventsBecomeMetrics(t *testing.T) {
	const heartbeat = "rdelay_last_transfer_timestamp_seconds q"
	started := time.Now()
	got := observed(everyKind...)
	te.Equal(t, "the heartbeat is new", got[heartbeat] >= float64(started.Unix()), true)
	delete(got, heartbeat)
	te.Equal(t, "metrics", got, map[string]float64{
		"rdelay_offers_total q stored": 4, "rdelay_offers_total q duplicate": 2, "rdelay_offers_total q failed": 5,
		"rdelay_transferred_total q": 7, "rdelay_set_aside_total q": 1, "rdelay_transfer_errors_total q": 1,
		"rdelay_transfer_lateness_seconds q sum": 0.25, "rdelay_transfer_lateness_seconds q count": 1,
		"rdelay_pending_items q": 9, "rdelay_ready_items q": 8, "rdelay_overdue_seconds q": 2,
		"rdelay_handled_total acknowledged q": 1, "rdelay_handled_total retried q": 1, "rdelay_handled_total dead q": 1,
		"rdelay_handled_total snoozed q": 0, "rdelay_handled_total returned q": 0, "rdelay_handled_total lease_lost q": 0, "rdelay_handled_total unknown q": 0,
		"rdelay_worker_errors_total q claim": 0, "rdelay_worker_errors_total q renew": 1,
		"rdelay_worker_errors_total q settle": 0, "rdelay_worker_errors_total q rate_limit": 0,
		"rdelay_handler_timeouts_total q": 1, "rdelay_handlers_abandoned_total q": 1, "rdelay_paused q": 1,
		"rdelay_lateness_seconds q sum": 60, "rdelay_lateness_seconds q count": 1,
		"rdelay_in_flight_items q": 2, "rdelay_retrying_items q": 500, "rdelay_dead_items q": 3, "rdelay_ready_wait_seconds q": 56,
		"rdelay_outbox_sent_total q": 9, "rdelay_outbox_replayed_total q": 6, "rdelay_outbox_replayed_overdue_total q": 2,
		"rdelay_outbox_losses_total q": 1, "rdelay_outbox_errors_total q": 1, "rdelay_outbox_lag_seconds q": 3,
		"rdelay_handler_duration_seconds q sum": 1.5, "rdelay_handler_duration_seconds q count": 1,
	})
}

func TestCountersExistBeforeTheirFirstEvent(t *testing.T) {
	before := observed(rdelay.OpenEvent{Queue: "q"}, rdelay.TransferEvent{Queue: "q"}, rdelay.WorkerEvent{Queue: "q"}, rdelay.OutboxEvent{Queue: "q"})
	for series := range observed(everyKind...) {
		if value, exists := before[series]; strings.Contains(series, "_total ") && (!exists || value != 0) {
			t.Errorf("%s does not start at 0", series)
		}
	}
}

func TestAReleasedQueueLeavesNoSeries(t *testing.T) {
	other := rdelay.WorkerEvent{Queue: "other"}
	te.Equal(t, "metrics", observed(append(slices.Clone(everyKind), other, rdelay.ReleaseEvent{Queue: "q"})...), observed(other))
}

func TestATransferThatNeverWorkedCanRaiseTheAlert(t *testing.T) {
	te.Equal(t, "metrics", observed(rdelay.TransferEvent{Queue: "q", Err: errors.New("down")}),
		map[string]float64{"rdelay_transfer_errors_total q": 1, "rdelay_last_transfer_timestamp_seconds q": 0})
}

func TestABusyQueueWhoseConsumersKeepUpShowsNoReadyItems(t *testing.T) {
	te.Equal(t, "ready", observed(rdelay.TransferEvent{Queue: "q", Moved: 3, Ready: 3})["rdelay_ready_items q"], 0)
}

func TestCountsThatCannotBeReadAreNotShown(t *testing.T) {
	te.Equal(t, "metrics", observed(rdelay.StatsEvent{Queue: "q", Dead: 3}, rdelay.StatsEvent{Queue: "q", Err: errors.New("down")}), nil)
}

func TestEveryNameHasALabelOfItsOwn(t *testing.T) {
	labels := map[string]string{
		"订单": "订单", "a\"b\\c\nd": "a\"b\\c\nd", "{x}": "{x}", "\xff": `"\xff"`, "\xfe": `"\xfe"`, `"\xff"`: `"\"\\xff\""`,
	}
	var events []rdelay.Event
	for name := range labels {
		events = append(events, rdelay.OfferEvent{Queue: name, Stored: 1}, rdelay.TransferEvent{Queue: name}, rdelay.HandleEvent{Queue: name})
	}
	got := observed(events...)
	for name, label := range labels {
		te.Equal(t, name, got["rdelay_offers_total "+label+" stored"], 1)
	}
}

func TestMetricsAreWellNamedAndDocumented(t *testing.T) {
	observer := prom.New()
	for _, event := range everyKind {
		observer.Observe(event)
	}
	te.Equal(t, "lint", te.Must(testutil.CollectAndLint(observer)), nil)

	var names []string
	for series := range observed(everyKind...) {
		names = append(names, strings.Fields(series)[0])
	}
	documented := regexp.MustCompile(`rdelay_\w+`).FindAllString(string(te.Must(os.ReadFile("../docs/monitoring.md"))), -1)
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	te.Equal(t, "documented", distinct(documented), distinct(names))

	rules := string(te.Must(os.ReadFile("../deploy/alerts.yml")))
	for _, match := range regexp.MustCompile(`(rdelay_\w+?)(_bucket|_count)?\b`).FindAllStringSubmatch(rules, -1) {
		te.Equal(t, "an alert's "+match[1]+" exists", slices.Contains(names, match[1]), true)
	}
}
