package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
)

// classpathFlag has the values of --classpath, each of which is a list.
type classpathFlag []string

func (f *classpathFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(f), "classpath", nil,
		"the `jars` and folders with the payloads' Java classes, separated by "+string(filepath.ListSeparator)+" or in several flags")
}

// open returns nil if the flag was not given. The files stay open until the process ends.
func (f classpathFlag) open() (*jar.Classpath, error) {
	if f == nil {
		return nil, nil //nolint:nilnil // package jar takes nil for no classes
	}
	classpath, err := jar.Open(filepath.SplitList(strings.Join(f, string(filepath.ListSeparator)))...)
	if err != nil {
		return nil, badInput("%w", err)
	}
	return classpath, nil
}

func (f classpathFlag) decoder() (compat.Decoder, error) {
	classpath, err := f.open()
	if err != nil {
		return nil, err
	}
	return jar.NewDecoder(classpath), nil
}
