package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/endpoint"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// targetFlags are the flags of every command that talks to a server. They have
// redis-cli's names.
type targetFlags struct {
	target.Access
	tls endpoint.TLS
}

func (f *targetFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Profile, "profile", "", "judge as redis-6.2, redis-7.2, redis-7.4, redis-8.8 or valkey-9.1 (default: detect)")
	var profiles []string
	for _, profile := range catalog.Profiles {
		profiles = append(profiles, string(profile))
	}
	completeWith(cmd, "profile", profiles...)
	f.addAccessTo(cmd)
}

// addNamesTo adds --name, which checkNames has to follow.
func (f *targetFlags) addNamesTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.Names, "name", nil, "`names` for the targets in every report, such as old,new")
}

func (f *targetFlags) checkNames(targets int) error {
	f.Names = lo.Map(f.Names, func(name string, _ int) string { return strings.TrimSpace(name) })
	switch twice := lo.FindDuplicates(f.Names); {
	case len(f.Names) > 0 && len(f.Names) != targets:
		return fmt.Errorf("--name has %s for %s", display.Count(len(f.Names), "name"), display.Count(targets, "target"))
	case slices.Contains(f.Names, ""):
		return errors.New("--name has an empty name")
	case slices.Contains(f.Names, reports.Baseline):
		return fmt.Errorf("--name cannot have %q, which reports use for the file of --baseline", reports.Baseline)
	case len(twice) > 0:
		return fmt.Errorf("--name has %q twice", twice[0])
	}
	return nil
}

// addAccessTo adds all the flags but the profile.
func (f *targetFlags) addAccessTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.Disposable, "disposable", false, "the server's data and settings may be destroyed")
	flags.Var((*display.Size)(&f.Budget), "budget", "memory that the run may take on a server that is not disposable (default 1g, or 1m if INFO tells no limit)")
	f.addLoginTo(cmd)
}

// addLoginTo adds only the flags that it takes to connect.
func (f *targetFlags) addLoginTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.User, "user", "", "ACL user name")
	flags.StringVarP(&f.Password, "pass", "a", "", "password (REDISCLI_AUTH keeps it out of the process list)")
	flags.DurationVar(&f.Timeout, "timeout", 0, "longest wait for a connection or a reply (default 5s)")
	flags.BoolVar(&f.tls.Enabled, "tls", false, "connect with TLS, as rediss:// does")
	flags.StringVar(&f.tls.CACert, "cacert", "", "`file` of CA certificates to trust")
	flags.StringVar(&f.tls.CACertDir, "cacertdir", "", "`directory` of CA certificates to trust")
	flags.StringVar(&f.tls.Cert, "cert", "", "client certificate `file`")
	flags.StringVar(&f.tls.Key, "key", "", "client private key `file`")
	flags.StringVar(&f.tls.ServerName, "sni", "", "server `name` to ask for and verify")
	flags.BoolVar(&f.tls.Insecure, "insecure", false, "skip verification of the server's certificate")
}

// access returns the flags, with this binary as the reference server.
func (f *targetFlags) access(cmd *cobra.Command) (target.Access, error) {
	if f.Timeout < 0 {
		return target.Access{}, errors.New("--timeout must be positive")
	}
	access := f.Access
	self, err := os.Executable()
	if err == nil {
		access.TLS, err = f.tls.Config()
	}
	access.Ref = []string{self, "serve", "--bind", "127.0.0.1", "--port", "{port}", "--dir", "{dir}"}
	access.Log = func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), display.Printable(line)) }
	return access, err
}

// withTarget opens a target for a command that is not one of the tools.
func (f *targetFlags) withTarget(cmd *cobra.Command, arg string, use func(*target.Target) error) error {
	access, err := f.access(cmd)
	if err != nil {
		return err
	}
	return target.With(cmd.Context(), []string{arg}, access.Options(), func(targets []*target.Target) error { return use(targets[0]) })
}

// despiteCleanup has conclude deal with a job's own error, so that a failed clean-up
// hides neither its results nor their findings.
func despiteCleanup(cmd *cobra.Command, err error, conclude func(error) error) error {
	failed, isCleanup := errors.AsType[*target.CleanupError](err)
	if !isCleanup {
		return conclude(err)
	}
	err = conclude(failed.Run)
	complain(cmd, failed.Cleanup)
	if err == nil || errors.Is(err, exitStatus(reports.Clean)) {
		return exitStatus(reports.CouldNotRun)
	}
	return err
}
