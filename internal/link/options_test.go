package link

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// What a private client does with each of go-redis's options.
var (
	copied = strings.Fields(`
		Network Addr Addrs NodeAddress Dialer DialTimeout TLSConfig OnConnect NewClient
		Username Password AuthEmptyPassword CredentialsProvider CredentialsProviderContext StreamingCredentialsProvider
		DB Protocol UnstableResp3 ClientName DisableIndentity DisableIdentity IdentitySuffix OTelRecorder
		ClusterSlots MaxRedirects FailingTimeoutSeconds ClusterStateReloadInterval DisableRoutingPolicies ShardPicker CommandMetadata
		PoolFIFO ReadBufferSize WriteBufferSize
		ConnMaxIdleTime ConnMaxLifetime ConnMaxLifetimeJitter ConnMaxLifetimeReapInterval`)

	replaced = strings.Fields(`
		PoolSize PoolTimeout MaxConcurrentDials MinIdleConns MaxIdleConns MaxActiveConns PipelinePoolSize PipelineMinIdleConns
		ReadTimeout WriteTimeout ContextTimeoutEnabled MaxRetries DialerRetries Limiter
		PushNotificationProcessor MaintNotificationsConfig ClientSideCache ClientSideCacheConfig
		ReadOnly RouteByLatency RouteRandomly`)

	// These tune only what a private client turns off, or never uses.
	unused = strings.Fields(`
		MinRetryBackoff MaxRetryBackoff DialerRetryTimeout DialerRetryBackoff RouteByLatencyTolerance
		PipelineReadBufferSize PipelineWriteBufferSize AutoPipelineOptions
		ClientSideCacheTrackingMode ClientSideCacheable ClientSideCacheStrategy ClientSideCacheRefreshOnInvalidate
		ClientSideCacheCoalesceMisses ClientSideCacheInvalidationBatchWindow`)
)

// A new option could make a private client retry, cache or time out behind rdelay's back.
func TestEveryOptionOfGoRedisIsCopiedOrLeftOutOnPurpose(t *testing.T) {
	checkOptions(t, singleOptions)
	checkOptions(t, clusterOptions)
}

func checkOptions[Options any](t *testing.T, private func(Options, int) *Options) {
	var unset, set Options
	for field, value := range reflect.ValueOf(&set).Elem().Fields() {
		if !field.IsExported() {
			continue
		}
		if !slices.Contains(slices.Concat(copied, replaced, unused), field.Name) {
			t.Errorf("%T has the new option %s: decide in options.go what a private client does with it, and list it here", set, field.Name)
		}
		fill(value)
	}
	of := func(options *Options, name string) reflect.Value {
		return reflect.ValueOf(options).Elem().FieldByName(name)
	}
	fromUnset, fromSet := private(unset, 1), private(set, 1)
	for _, name := range replaced {
		if got := of(fromSet, name); got.IsValid() && !reflect.DeepEqual(got.Interface(), of(fromUnset, name).Interface()) {
			t.Errorf("%T: the user's %s reaches the private client", set, name)
		}
	}
	for _, name := range copied {
		if got, want := of(fromSet, name), of(&set, name); want.IsValid() && (got.IsZero() != want.IsZero() || got.Comparable() && !got.Equal(want)) {
			t.Errorf("%T: %s is %v, and the user's is %v", set, name, got, want)
		}
	}
}

type (
	anyLimiter struct{ redis.Limiter }
	anyCache   struct{ redis.Cache }
)

// fill gives an option a value that is not its default.
func fill(option reflect.Value) {
	switch option.Kind() {
	case reflect.Bool:
		option.SetBool(true)
	case reflect.Int, reflect.Int64:
		option.SetInt(77)
	case reflect.String:
		option.SetString("set")
	case reflect.Slice:
		option.Set(reflect.MakeSlice(option.Type(), 1, 1))
	case reflect.Pointer:
		option.Set(reflect.New(option.Type().Elem()))
	case reflect.Func:
		option.Set(reflect.MakeFunc(option.Type(), nil))
	default:
		for _, value := range []any{anyLimiter{}, anyCache{}, redis.NewPushNotificationProcessor()} {
			if reflect.TypeOf(value).AssignableTo(option.Type()) {
				option.Set(reflect.ValueOf(value))
			}
		}
	}
}
