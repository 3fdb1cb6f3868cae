// Package integration holds the tests that need real Redis servers and real
// Redisson. They are behind the build tag "integration", and the script test.sh
// in the module's root installs what they need and runs them.
package integration
