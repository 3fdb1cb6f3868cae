# CONTRIBUTING.md says what each of these needs.
.PHONY: test test-all lint ci demo bench

test:
	go test ./...

test-all:
	./test.sh

lint:
	go vet -tags integration ./...
	"$$(.ci/tool golangci-lint)" run ./...

ci:
	.ci/run

demo:
	go run ./cmd/rdelay demo --ui

bench:
	./test.sh --install
	go -C integration/bench run .
