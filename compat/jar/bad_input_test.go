package jar_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"go/scanner"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// claimingSize returns a jar of one small file, whose entry gives it another size.
func claimingSize(name string, content []byte, size uint32) []byte {
	data := shop.Files{name: content}.Zip(zip.Deflate)
	binary.LittleEndian.PutUint32(data[bytes.LastIndex(data, []byte("PK\x01\x02"))+24:], size)
	return data
}

// wideUser returns a class with that many fields, and annotations on itself.
func wideUser(fields, annotations int) []byte {
	u2s := func(values ...int) (data []byte) {
		for _, value := range values {
			data = binary.BigEndian.AppendUint16(data, uint16(value))
		}
		return data
	}
	data := u2s(0xcafe, 0xbabe, 0, 61, 8)
	for _, text := range []string{"com/shop/User", "java/lang/Object", "I", "RuntimeVisibleAnnotations", "La;"} {
		data = slices.Concat(data, []byte{1}, u2s(len(text)), []byte(text))
	}
	return slices.Concat(data, []byte{7, 0, 1, 7, 0, 2}, u2s(0, 6, 7, 0, fields), slices.Repeat(u2s(0, 3, 3, 0), fields),
		u2s(0, 1, 4, 0, 2+4*annotations, annotations), slices.Repeat(u2s(5, 0), annotations))
}

func TestBadJarsGetAnErrorThatNamesTheCause(t *testing.T) {
	whole, user := shop.Classes().Zip(zip.Deflate), shop.Classes()[userClass]
	withUser := func(class []byte) []byte { return shop.Files{userClass: class}.Zip(zip.Deflate) }
	changed := func(from, to string) []byte { return shop.Classes().Replace(userClass, from, to).Zip(zip.Deflate) }
	for name, c := range map[string]struct {
		jar  []byte
		want string
	}{
		"empty":             {nil, "is cut short or not a jar"},
		"a web page":        {[]byte("<html>Sign in</html>"), "is cut short or not a jar"},
		"jar cut short":     {whole[:len(whole)/2], "is cut short or not a jar"},
		"library cut short": {shop.Files{"BOOT-INF/lib/a.jar": whole[:100]}.Zip(zip.Store), `"BOOT-INF/lib/a.jar" in`},
		"class cut short":   {withUser(user[:len(user)-9]), "the class file is cut short"},
		"trailing bytes":    {withUser(append(slices.Clone(user), 0, 0)), "2 bytes follow the class"},
		"source file":       {withUser([]byte("package com.shop;")), "not a class file"},
		"misplaced":         {withUser(shop.Classes()["com/shop/Event.class"]), `holds the class "com.shop.Event"`},
		"damaged":           {bytes.Replace(shop.Files{userClass: user}.Zip(zip.Store), []byte("name"), []byte("mane"), 1), "checksum"},
		"large class":       {withUser(make([]byte, 9<<20)), "over the limit of 8 MiB"},
		"understated class": {claimingSize(userClass, make([]byte, 9<<20), 100), "is damaged"},
		"large library":     {claimingSize("WEB-INF/lib/a.jar", whole, 1<<30), "over the limit of 256 MiB"},
		"deep array":        {changed("Ljava/lang/Long;", strings.Repeat("[", 60000)+"J"), "nested more than 64 levels"},
		"deep generics":     {changed("Ljava/lang/Long;", strings.Repeat("La<", 10000)), "nested more than 64 levels"},
		"many fields":       {withUser(wideUser(60000, 0)), "has over 2000 fields"},
		"many annotations":  {withUser(wideUser(2000, 16000)), "over 500 annotations"},
		"extends itself":    {changed("java/lang/Object", "com/shop/User"), "form a loop"},
	} {
		t.Run(name, func(t *testing.T) {
			refuses(t, te.ErrOf(generateFrom(shop.Save(t, c.jar), "com.shop.User")), c.want)
		})
	}
	refuses(t, te.ErrOf(jar.Open(filepath.Join(t.TempDir(), "none.jar"))), "none.jar")
	refuses(t, te.ErrOf(jar.Open()), "empty")
}

// useClasses does all that a user can with a jar. Any error is fine but one that
// shows Generate to have written something other than Go.
func useClasses(t *testing.T, path string, data []byte) (generated bool) {
	te.OK(t, os.WriteFile(path, data, 0o644))
	classpath, err := jar.Open(path)
	if err != nil {
		return false
	}
	defer classpath.Close()
	_, err = classpath.Generate("shop", shopRoots, jar.WithSubclasses())
	for _, err := range []error{err, jar.Check(classpath, kryo.New[shop.Catalog]()), jar.Check(classpath, kryo.New[shop.Order]())} {
		if _, isSyntax := errors.AsType[scanner.ErrorList](err); isSyntax || (err != nil && strings.ContainsAny(err.Error(), "\x00\x1b\r")) {
			t.Fatalf("%q", err)
		}
	}
	return err == nil
}

func TestDamagedClassesNeverGiveBadSource(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "app.jar")
	whole := shop.Classes()
	names, outcomes := slices.Sorted(maps.Keys(whole)), map[bool]int{}
	for range 300 {
		files, name := maps.Clone(whole), names[random.IntN(len(names))]
		files[name] = slices.Clone(files[name])
		files[name][random.IntN(len(files[name]))] = byte(random.Uint32() >> (24 + random.IntN(8)))
		outcomes[useClasses(t, path, files.Zip(zip.Store))]++
	}
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("the damage should sometimes matter and sometimes not, but success was %v", outcomes)
	}
}

func FuzzClassInJar(f *testing.F) {
	whole := shop.Classes()
	names := slices.Sorted(maps.Keys(whole))
	for i, name := range names {
		f.Add(uint8(i), whole[name])
	}
	path := filepath.Join(f.TempDir(), "app.jar")
	f.Fuzz(func(t *testing.T, i uint8, class []byte) {
		files := maps.Clone(whole)
		files[names[int(i)%len(names)]] = class
		useClasses(t, path, files.Zip(zip.Store))
	})
}

func FuzzJar(f *testing.F) {
	library := shop.Files{userClass: shop.Classes()[userClass]}.Zip(zip.Store)
	f.Add(library)
	f.Add(shop.Files{"BOOT-INF/lib/a.jar": library}.Zip(zip.Store))
	f.Add(shop.Files{"WEB-INF/lib/a.jar": library}.Zip(zip.Deflate))
	path := filepath.Join(f.TempDir(), "app.jar")
	f.Fuzz(func(t *testing.T, data []byte) { useClasses(t, path, data) })
}
