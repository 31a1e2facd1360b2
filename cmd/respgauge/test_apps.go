package main

import (
	"os"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/suites"
)

// appFlags name the applications that test is asked about.
type appFlags struct {
	names, logs []string
}

func (f *appFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.names, "app", nil, "say whether these `applications` will run, such as sidekiq, bullmq, celery or rq")
	cmd.Flags().StringArrayVar(&f.logs, "uses", nil, "say whether the application will run whose traffic is in this `file` of MONITOR output")
	completeList(cmd, "app", suites.AppNames)
}

func (f *appFlags) read() (applications []suites.Application, err error) {
	for _, name := range lo.Uniq(f.names) {
		application, err := suites.App(name)
		if err != nil {
			return nil, err
		}
		applications = append(applications, application)
	}
	for _, path := range f.logs {
		application, err := readMonitorLog(path)
		if err != nil {
			return nil, err
		}
		applications = append(applications, application)
	}
	return applications, nil
}

func readMonitorLog(path string) (suites.Application, error) {
	log, err := os.Open(path)
	if err != nil {
		return suites.Application{}, err
	}
	defer log.Close()
	return suites.ReadMonitor(path, log)
}
