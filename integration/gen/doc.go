// Package gen tests "rdelay gen" on classes from the Java compiler, against
// Redisson's codecs, and measures it on a large Spring Boot jar.
package gen
