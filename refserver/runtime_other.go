//go:build !linux

package refserver

func unmapStartupPages() {}
