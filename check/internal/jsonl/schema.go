// Package jsonl owns the JSON lines of an export: it writes them, and reads them back as a data set.
// docs/convert.md describes the format.
package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/rdb"
)

// The types below are what is read. Those that make up most of a file are written by hand, for speed.
// A pointer without omitempty is a member that must be there.
type (
	// line is a key, a command, a function library or a module's data. Times are Unix milliseconds.
	line struct {
		DB       *int            `json:"db"`
		Key      *text           `json:"key"`
		Type     string          `json:"type"`
		ExpireAt *int64          `json:"expire_at,omitempty"`
		Value    json.RawMessage `json:"value"`
		// Commands are those of a carried key, which lead from Value to its final state.
		Commands [][]text `json:"commands,omitempty"`

		// Timestamp is in Unix seconds, and is there only if the log has timestamps.
		Timestamp int64  `json:"timestamp,omitempty"`
		Command   []text `json:"command"`

		Function  *text       `json:"function"`
		ModuleAux *moduleJSON `json:"module_aux"`
	}
	fieldJSON struct {
		Field    *text `json:"field"`
		Value    *text `json:"value"`
		ExpireAt int64 `json:"expire_at,omitempty"`
	}
	memberJSON struct {
		Member *text  `json:"member"`
		Score  *score `json:"score"`
	}
	arrayJSON struct {
		Elements   []elementJSON `json:"elements"`
		LastInsert *uint64       `json:"last_insert,omitempty"`
	}
	elementJSON struct {
		Index *uint64 `json:"index"`
		Value *text   `json:"value"`
	}
	moduleJSON struct {
		Module  string            `json:"module"`
		Version int               `json:"version"`
		Fields  []moduleFieldJSON `json:"fields"`
	}
	// moduleFieldJSON has one member set.
	moduleFieldJSON struct {
		Signed   *int64  `json:"signed,omitempty"`
		Unsigned *uint64 `json:"unsigned,omitempty"`
		Float    *score  `json:"float,omitempty"`
		Double   *score  `json:"double,omitempty"`
		String   *text   `json:"string,omitempty"`
	}
	streamJSON struct {
		Entries []entryJSON `json:"entries"`
		streamTailJSON
	}
	streamTailJSON struct {
		LastID       streamID         `json:"last_id"`
		MaxDeletedID streamID         `json:"max_deleted_id"`
		EntriesAdded uint64           `json:"entries_added"`
		Groups       []groupJSON      `json:"groups"`
		Idempotence  *idempotenceJSON `json:"idempotence,omitempty"`
	}
	entryJSON struct {
		ID     streamID `json:"id"`
		Fields []text   `json:"fields"`
	}
	groupJSON struct {
		Name        *text          `json:"name"`
		LastID      *streamID      `json:"last_id"`
		EntriesRead *int64         `json:"entries_read"`
		Pending     []pendingJSON  `json:"pending"`
		Consumers   []consumerJSON `json:"consumers"`
	}
	pendingJSON struct {
		ID          streamID `json:"id"`
		Consumer    text     `json:"consumer"`
		DeliveredAt int64    `json:"delivered_at"`
		Deliveries  uint64   `json:"deliveries"`
		Released    bool     `json:"released,omitempty"`
	}
	consumerJSON struct {
		Name     text  `json:"name"`
		SeenAt   int64 `json:"seen_at"`
		ActiveAt int64 `json:"active_at"`
	}
	idempotenceJSON struct {
		Seconds    uint64     `json:"seconds"`
		MaxSize    uint64     `json:"max_size"`
		Added      uint64     `json:"added"`
		Duplicates uint64     `json:"duplicates"`
		Sent       []sentJSON `json:"sent"`
	}
	sentJSON struct {
		Producer   text     `json:"producer"`
		Identifier text     `json:"identifier"`
		ID         streamID `json:"id"`
	}
)

// text is a byte string: a JSON string if it is UTF-8, and otherwise {"base64": "..."}.
type text string

func (t text) MarshalJSON() ([]byte, error) {
	return appendText(nil, string(t)), nil
}

// wholeCharacters matches a JSON string in which no escape is half of a surrogate pair.
var wholeCharacters = regexp.MustCompile(`(?i)\A(?:[^\\]|\\[^u]|\\u(?:[^d]|d[0-7])|\\ud[89ab]..\\ud[c-f])*\z`)

func (t *text) UnmarshalJSON(data []byte) error {
	var binary struct {
		Base64 *[]byte `json:"base64"`
	}
	switch {
	case data[0] == '"':
		err := json.Unmarshal(data, (*string)(t))
		if strings.Contains(string(*t), "\uFFFD") && !wholeCharacters.Match(data) {
			return errors.New(`a string has half of a surrogate pair: write bytes that are not UTF-8 as {"base64": "..."}`)
		}
		return err
	case decodeStrictly(data, &binary) != nil || binary.Base64 == nil:
		return fmt.Errorf(`%.40s is neither a string nor {"base64": "..."}`, data)
	}
	*t = text(*binary.Base64)
	return nil
}

// score is a number, or a string where JSON has no such number.
type score float64

func (s score) MarshalJSON() ([]byte, error) {
	return appendScore(nil, float64(s)), nil
}

func (s *score) UnmarshalJSON(data []byte) error {
	number, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err != nil {
		return fmt.Errorf(`%.40s is not a number, "inf" or "-inf"`, data)
	}
	*s = score(number)
	return nil
}

// appendScore spells a number as package json does.
func appendScore(dst []byte, score float64) []byte {
	switch size := math.Abs(score); {
	case size >= 1 && size < 1<<53 && score == math.Trunc(score):
		return strconv.AppendInt(dst, int64(score), 10)
	case size == 0 || size >= 1e-6 && size < 1e21:
		return strconv.AppendFloat(dst, score, 'f', -1, 64)
	}
	number, err := json.Marshal(score)
	if err != nil {
		return appendText(dst, rdb.FormatScore(score))
	}
	return append(dst, number...)
}

type streamID rdb.StreamID

func (id streamID) MarshalText() ([]byte, error) {
	return rdb.StreamID(id).Append(nil), nil
}

func (id *streamID) UnmarshalText(data []byte) error {
	milliseconds, sequence, _ := strings.Cut(string(data), "-")
	ms, msErr := strconv.ParseUint(milliseconds, 10, 64)
	seq, seqErr := strconv.ParseUint(sequence, 10, 64)
	if msErr != nil || seqErr != nil {
		return fmt.Errorf("%.40q is not a stream ID such as 1-0", data)
	}
	*id = streamID{Ms: ms, Seq: seq}
	return nil
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
