// Judge is the Go side of the test on random classes, which adds the generated
// structs and a function that registers them. It answers each line of
// "SETUP CLASS PAYLOAD" with the value's dump and Go's own payload.
package main

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"reflect"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
)

var (
	classpath *jar.Classpath
	judges    = map[string]func(setup string, payload []byte) string{}
)

func main() {
	var err error
	if classpath, err = jar.Open(os.Args[1:]...); err != nil {
		log.Fatal(err)
	}
	registerRoots()
	lines := bufio.NewScanner(os.Stdin)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		request := strings.Split(lines.Text(), "\t")
		payload, err := hex.DecodeString(request[2])
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(strings.ReplaceAll(judges[request[1]](request[0], payload), "\n", " | "))
	}
}

func register[T any](class string) {
	checked := map[string]compat.Codec[T]{}
	judges[class] = func(setup string, payload []byte) string {
		codec := checked[setup]
		if codec == nil {
			codec = newCodec[T](setup)
			if err := codec.(interface{ Validate() error }).Validate(); err != nil {
				return "refused\t" + err.Error()
			}
			if err := jar.Check(classpath, codec); err != nil {
				return "error\t" + err.Error()
			}
			checked[setup] = codec
		}
		switch setup {
		case "LZ4":
			codec = compress.LZ4(codec)
		case "SnappyV2":
			codec = compress.Snappy(codec)
		case "ZStd":
			codec = compress.Zstd(codec)
		}
		return echo(codec, payload)
	}
}

// registerCodec is for a codec that gen wrote. It must pass the check of a queue's Open.
func registerCodec[T any](queue string, codec compat.Codec[T]) {
	judges[queue] = func(_ string, payload []byte) string {
		if err := codec.(interface{ CheckFormat([]byte) error }).CheckFormat(payload); err != nil {
			return "error\t" + err.Error()
		}
		return echo(codec, payload)
	}
}

func echo[T any](codec compat.Codec[T], payload []byte) string {
	value, err := codec.Decode(payload)
	if err == nil {
		payload, err = codec.Encode(value)
	}
	if err == nil {
		_, err = json.Marshal(value)
	}
	if err != nil {
		return "error\t" + err.Error()
	}
	return fmt.Sprintf("ok\t%x\t%s", payload, dump(reflect.ValueOf(value)))
}

func newCodec[T any](setup string) compat.Codec[T] {
	switch setup {
	case "references":
		return kryo.New[T](kryo.WithReferences())
	case "JsonJackson":
		return jackson.New[T](jackson.WithJavaTimeModule(), jackson.WithStrictFields())
	case "JsonJackson3":
		return jackson.New[T](jackson.WithJackson3(), jackson.WithStrictFields())
	case "typed":
		return jackson.New[T](jackson.WithJavaTimeModule(), jackson.WithTyping(jackson.ClassAbsent), jackson.WithStrictFields())
	case "MsgPackJackson":
		return msgpack.New[T](msgpack.WithStrictFields())
	case "Marshalling":
		return marshalling.New[T]()
	case "Serialization":
		return serialization.New[T]()
	default:
		return kryo.New[T]()
	}
}
