package spec

import (
	"sync"

	"github.com/onsi/gomega"
)

// failedAssertion is the panic that carries Gomega's message to the spec's own
// trial. Gomega has one handler for the program, and several specs run at once.
type failedAssertion string

// gomegaLoan tracks the specs that use Gomega's global instance.
var gomegaLoan struct {
	sync.Mutex
	borrowers int
	callers   gomega.Gomega
}

var panickingGomega = gomega.NewGomega(func(message string, _ ...int) { panic(failedAssertion(message)) })

// borrowGomega makes assertions panic. The last spec to return it restores the caller's instance.
func borrowGomega() (giveBack func()) {
	loan := &gomegaLoan
	loan.Lock()
	defer loan.Unlock()
	if loan.borrowers++; loan.borrowers == 1 {
		loan.callers, gomega.Default = gomega.Default, panickingGomega
	}
	return func() {
		loan.Lock()
		defer loan.Unlock()
		if loan.borrowers--; loan.borrowers == 0 {
			gomega.Default = loan.callers
		}
	}
}

// runBody hands a failed assertion to failAssertion, and lets any other panic pass.
func (t *trial) runBody(c *Client) {
	defer borrowGomega()()
	defer func() {
		cause := recover()
		if message, isAssertion := cause.(failedAssertion); isAssertion {
			t.failAssertion(string(message))
		} else if cause != nil {
			panic(cause)
		}
	}()
	t.spec.body(c)
}
