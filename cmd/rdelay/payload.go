package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
)

// classpathFlag is the value of --classpath.
type classpathFlag struct{ lists []string }

func (f *classpathFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.lists, "classpath", nil,
		"the `jars` and folders with the payloads' Java classes, separated by "+string(filepath.ListSeparator))
}

// open returns nil if the flag was not given. The files stay open until the process ends.
func (f *classpathFlag) open() (*jar.Classpath, error) {
	if f.lists == nil {
		return nil, nil //nolint:nilnil // package jar takes nil for no classes
	}
	return openClasspath(f.lists)
}

func (f *classpathFlag) decoder() (compat.Decoder, error) {
	classpath, err := f.open()
	if err != nil {
		return nil, err
	}
	return jar.NewDecoder(classpath), nil
}
