package main

import "testing"

func TestAPastedCommandHasNoPassword(t *testing.T) {
	for url, want := range map[string]string{
		"":                              "",
		"redis://cache:6380/2":          "--url redis://cache:6380/2",
		"rediss://app:s3cret@cache":     "--url rediss://app@cache --password-env REDIS_PASSWORD",
		"redis://:s3cret@a?addr=b:6379": "--url 'redis://a?addr=b:6379' --password-env REDIS_PASSWORD",
		"redis://:s3cret@a?master_name=m&password=s3cret": "--url 'redis://a?master_name=m' --sentinel-password-env SENTINEL_PASSWORD --password-env REDIS_PASSWORD",
	} {
		if got := (&server{url: url}).pastedFlags(); got != want {
			t.Errorf("%q: got %q, want %q", url, got, want)
		}
	}
}
