module github.com/rdelay/rdelay/integration/bench

go 1.26.0

require (
	github.com/redis/go-redis/v9 v9.24.0
	github.com/rdelay/rdelay v0.0.0
	golang.org/x/sync v0.25.0
)

require (
	github.com/alicebob/miniredis/v2 v2.40.0 // indirect
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/expr-lang/expr v1.18.2 // indirect
	github.com/google/go-cmp v0.7.0 // indirect
	github.com/klauspost/compress v1.20.1 // indirect
	github.com/netresearch/go-cron v0.15.1 // indirect
	github.com/pierrec/lz4/v4 v4.2.0 // indirect
	github.com/yuin/gopher-lua v1.1.1 // indirect
	go.uber.org/atomic v1.12.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.42.0 // indirect
)

replace github.com/rdelay/rdelay => ../..
