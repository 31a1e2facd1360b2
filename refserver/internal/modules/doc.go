// Package modules loads Redis modules, which are C shared libraries, and serves
// them the module API. It is the only package that uses cgo. Without cgo it
// refuses to load anything.
//
// An API function such as RedisModule_OpenKey is the Go function apiOpenKey, or
// a C function of that name where Go cannot do the job. api.c lists them all.
package modules
