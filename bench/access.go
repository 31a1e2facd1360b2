package bench

import (
	"crypto/tls"
	"time"
)

// Access says how to reach a target, and what may be done to it. It has the same
// fields in each tool, so one tool's converts to another's.
type Access struct {
	// Disposable allows the server's data and settings to be destroyed.
	Disposable bool
	// Budget is the bytes of memory that a run may take otherwise. Zero means
	// 1 GiB, or 1 MiB where INFO does not tell the server's limit.
	Budget int64
	// Profile replaces the detected one. User and Password apply where the target has none.
	Profile, User, Password string
	// DB, unless zero, is the database in place of the target's.
	DB int
	// TLS, if set, is used for every TCP address.
	TLS *tls.Config
	// Timeout bounds a connection attempt and each reply. Zero means 5 s.
	Timeout time.Duration
	// Ref is the command that the target "ref" launches, with {port} and {dir} in it.
	Ref []string
	// Log, if set, is told what each target is and what is done beside the run.
	Log func(line string)
	// Names, in the order of the targets, stand for them in results and messages.
	Names []string
}
