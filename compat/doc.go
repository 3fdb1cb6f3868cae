// Package compat holds Redisson's formats: the names of a delayed queue's keys,
// the layout of its entries, and the codecs that turn values into payloads.
//
// Most programs need only a [Codec]. The simple ones are here, and the codecs
// for Java objects are in the subpackages kryo, jackson, msgpack, marshalling
// and serialization. Package compress wraps any of them.
package compat
