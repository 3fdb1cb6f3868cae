// Package javapeer runs Java programs on real Redisson releases for tests and
// benchmarks, on Unix systems.
//
// [Compile] and [Program.Start] run any program that talks in lines over its
// standard input and output. [Start] runs one such program, which drives
// Redisson's RDelayedQueue and RBlockingQueue.
//
// Jars and classes are kept under rdelay/java in the user's cache directory.
// The first use needs Maven and Maven Central; every use needs JDK 17 or later.
package javapeer
