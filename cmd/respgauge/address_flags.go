package main

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"
)

// addressFlags name a server as Redis's own tools do.
type addressFlags struct {
	host, socket, uri string
	port              uint16
}

func (f *addressFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	// Declared here, or cobra would take -h for it.
	flags.Bool("help", false, "help for "+cmd.Name())
	flags.StringVarP(&f.host, "host", "h", "127.0.0.1", "server host")
	flags.Uint16VarP(&f.port, "port", "p", 6379, "server `port`")
	flags.StringVarP(&f.socket, "socket", "s", "", "Unix socket `path`, in place of host and port")
	flags.StringVarP(&f.uri, "uri", "u", "", "any `TARGET`, in place of host and port")
}

// target returns the flags as a target argument.
func (f *addressFlags) target() string {
	switch {
	case f.uri != "":
		return f.uri
	case f.socket != "":
		return "unix://" + f.socket
	default:
		return net.JoinHostPort(f.host, strconv.Itoa(int(f.port)))
	}
}

// given reports whether any of the flags was typed.
func (*addressFlags) given(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"host", "port", "socket", "uri"}, cmd.Flags().Changed)
}

// suggestRef adds a way forward if no server was named and none listens.
func (f *addressFlags) suggestRef(cmd *cobra.Command, err error) error {
	if f.given(cmd) || !errors.Is(err, syscall.ECONNREFUSED) {
		return err
	}
	return fmt.Errorf("%w; to try the built-in server, run: %s -u ref", err, cmd.CommandPath())
}
