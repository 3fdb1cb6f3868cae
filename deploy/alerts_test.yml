# promtool test rules deploy/alerts_test.yml
#
# Each test lists every alert that fires.
rule_files: [alerts.yml]
tests:
  - name: a healthy queue, with a few retries and one bad item
    interval: 1m
    input_series:
      - &transferring { series: 'rdelay_last_transfer_timestamp_seconds{queue="orders"}', values: 0+60x90 }
      - { series: 'rdelay_overdue_seconds{queue="orders"}', values: 0x90 }
      - { series: 'rdelay_ready_wait_seconds{queue="orders"}', values: 2x90 }
      - { series: 'rdelay_paused{queue="orders"}', values: 0x90 }
      - { series: 'rdelay_dead_items{queue="orders"}', values: 7x90 }
      - { series: 'rdelay_handled_total{queue="orders",outcome="acknowledged"}', values: 0+100x90 }
      - { series: 'rdelay_handled_total{queue="orders",outcome="retried"}', values: 0+5x90 }
      - { series: 'rdelay_handled_total{queue="quiet",outcome="retried"}', values: 0+0.5x90 }
      - { series: 'rdelay_lateness_seconds_bucket{queue="orders",le="30"}', values: 0+99x90 }
      - { series: 'rdelay_lateness_seconds_count{queue="orders"}', values: 0+100x90 }
    promql_expr_test:
      - { expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 80m, exp_samples: [] }

  - name: the database is down, so every attempt fails
    interval: 1m
    input_series:
      - *transferring
      - { series: 'rdelay_handled_total{queue="orders",outcome="acknowledged"}', values: 0x10 }
      - { series: 'rdelay_handled_total{queue="orders",outcome="retried"}', values: 0 3000+500x9 }
    promql_expr_test:
      - { expr: *firing, eval_time: 3m, exp_samples: [{ labels: '{alertname="DelayedQueueHandlersFailing"}', value: 1 }] }

  - name: items are done a minute late, as Prometheus 2 and 3 label the bucket
    interval: 1m
    input_series:
      - *transferring
      - { series: 'rdelay_lateness_seconds_bucket{queue="orders",le="30"}', values: 0x10 }
      - { series: 'rdelay_lateness_seconds_count{queue="orders"}', values: 0+100x10 }
      - { series: 'rdelay_lateness_seconds_bucket{queue="texts",le="30.0"}', values: 0+50x10 }
      - { series: 'rdelay_lateness_seconds_count{queue="texts"}', values: 0+100x10 }
    promql_expr_test:
      - { expr: *firing, eval_time: 3m, exp_samples: [{ labels: '{alertname="DelayedQueueLate"}', value: 2 }] }

  - name: nobody consumes
    interval: 1m
    input_series:
      - *transferring
      - &waiting { series: 'rdelay_ready_wait_seconds{queue="orders"}', values: 0+60x90 }
    promql_expr_test:
      - { expr: *firing, eval_time: 4m, exp_samples: [{ labels: '{alertname="DelayedQueueNotConsumed"}', value: 1 }] }

  - name: a pause is no fault for an hour
    interval: 1m
    input_series:
      - *transferring
      - *waiting
      - { series: 'rdelay_paused{queue="orders"}', values: 1x90 }
    promql_expr_test:
      - { expr: *firing, eval_time: 30m, exp_samples: [] }
      - { expr: *firing, eval_time: 61m, exp_samples: [{ labels: '{alertname="DelayedQueuePaused"}', value: 1 }] }

  - name: one transfer has stopped, and another falls behind
    interval: 1m
    input_series:
      - *transferring
      - { series: 'rdelay_overdue_seconds{queue="orders"}', values: 45x10 }
      - { series: 'rdelay_last_transfer_timestamp_seconds{queue="texts"}', values: 0x10 }
    promql_expr_test:
      - { expr: *firing, eval_time: 3m, exp_samples: [{ labels: '{alertname="DelayedQueueStalled"}', value: 2 }] }

  - name: nothing is scraped
    interval: 1m
    promql_expr_test:
      - { expr: *firing, eval_time: 3m, exp_samples: [{ labels: '{alertname="DelayedQueueUnwatched"}', value: 1 }] }

  - name: a worker fails, hangs and gives up
    interval: 1m
    input_series:
      - *transferring
      - { series: 'rdelay_worker_errors_total{queue="orders",step="claim"}', values: 0+3x10 }
      - { series: 'rdelay_handlers_abandoned_total{queue="orders"}', values: 0 1x9 }
      - { series: 'rdelay_handled_total{queue="orders",outcome="dead"}', values: 0 1x9 }
      - { series: 'rdelay_dead_items{queue="taken"}', values: 0 1x9 }
    promql_expr_test:
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="DelayedQueueWorkerFailing"}', value: 1 }
          - { labels: '{alertname="DelayedQueueHandlersHung"}', value: 1 }
          - { labels: '{alertname="DelayedQueueDeadLetters"}', value: 2 }

  - name: one outbox lags, one has no database, and one replays after a single error
    interval: 1m
    input_series:
      - *transferring
      - { series: 'rdelay_outbox_lag_seconds{queue="orders"}', values: 0+60x10 }
      - { series: 'rdelay_outbox_errors_total{queue="texts"}', values: 0+100x10 }
      - { series: 'rdelay_outbox_errors_total{queue="mail"}', values: 0 0 0 0 1x6 }
      - { series: 'rdelay_outbox_losses_total{queue="mail"}', values: 0 0 0 0 1x6 }
    promql_expr_test:
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="DelayedQueueOutboxBehind"}', value: 2 }
          - { labels: '{alertname="DelayedQueueOutboxReplayed"}', value: 1 }
