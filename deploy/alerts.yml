# Prometheus alerts for package prom and the sidecar. See docs/monitoring.md.
#
# The transfer's gauges freeze when it fails, so the rules ignore those that are older
# than 90 s. Keep that above your scrape interval plus the poll interval.
groups:
  - name: rdelay
    rules:
      - alert: DelayedQueueStalled
        expr: >
          max by (queue) (rdelay_overdue_seconds and time() - rdelay_last_transfer_timestamp_seconds < 90) > 30
          or time() - max by (queue) (rdelay_last_transfer_timestamp_seconds) > 90
        for: 1m
        annotations:
          summary: Due items stay pending, or no transfer works. Run rdelay doctor.

      # Copy this for each queue that matters.
      - alert: DelayedQueueUnwatched
        expr: absent(rdelay_last_transfer_timestamp_seconds{queue="orders"})
        for: 2m
        annotations:
          summary: No process that transfers is being scraped. Check that one is running.

      # Leave out a queue whose rate limit is meant to keep a backlog.
      - alert: DelayedQueueNotConsumed
        expr: >
          max by (queue) (rdelay_ready_wait_seconds) > 60
          unless min by (queue) (rdelay_paused) == 1
        for: 2m
        annotations:
          summary: Ready items wait for over a minute. The consumers are down or too slow.

      - alert: DelayedQueueHandlersFailing
        expr: >
          sum by (queue) (increase(rdelay_handled_total{outcome=~"retried|dead"}[10m]))
          / sum by (queue) (increase(rdelay_handled_total{outcome=~"acknowledged|retried|dead"}[10m])) > 0.25
          and sum by (queue) (increase(rdelay_handled_total{outcome=~"retried|dead"}[10m])) >= 10
        for: 2m
        annotations:
          summary: Over a quarter of the attempts fail. The workers' log has the errors.

      # Leave out a queue whose handlers snooze on purpose.
      - alert: DelayedQueueLate
        expr: >
          sum by (queue) (increase(rdelay_lateness_seconds_bucket{le=~"30(\\.0)?"}[10m]))
          / sum by (queue) (increase(rdelay_lateness_seconds_count[10m])) < 0.95
        for: 2m
        annotations:
          summary: Over 5% of the items are done more than 30 s after their time.

      - alert: DelayedQueuePaused
        expr: min by (queue) (rdelay_paused) == 1
        for: 1h
        annotations:
          summary: The workers have been paused for an hour. Run rdelay resume.

      - alert: DelayedQueueWorkerFailing
        expr: sum by (queue, step) (increase(rdelay_worker_errors_total[2m])) > 0
        for: 5m
        annotations:
          summary: A worker keeps failing at one step, so items wait or may run twice. Its log has the cause.

      - alert: DelayedQueueHandlersHung
        expr: sum by (queue) (increase(rdelay_handlers_abandoned_total[15m])) > 0
        annotations:
          summary: A handler ignores its context, and enough of them stop the queue. The log names the item.

      - alert: DelayedQueueDeadLetters
        expr: >
          sum by (queue) (increase(rdelay_handled_total{outcome="dead"}[15m])) > 0
          or max by (queue) (delta(rdelay_dead_items[15m])) > 0
        annotations:
          summary: An item became a dead letter. Run rdelay dead ls.

      # The lag freezes while the database is down, so errors count too.
      - alert: DelayedQueueOutboxBehind
        expr: >
          max by (queue) (rdelay_outbox_lag_seconds) > 30
          or min by (queue) (increase(rdelay_outbox_errors_total[2m])) > 0
        for: 3m
        annotations:
          summary: Committed offers and cancels do not reach Redis. The relay's log has the cause.

      - alert: DelayedQueueOutboxReplayed
        expr: sum by (queue) (increase(rdelay_outbox_losses_total[15m])) > 0
        annotations:
          summary: Redis lost data. The outbox has replayed its rows, but items offered in other ways may be gone.
