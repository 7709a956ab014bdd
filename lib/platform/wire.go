package platform

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// The platform is loose with scalars: a version is a string or a number, and a
// date is ISO text or epoch milliseconds. These types take either, so that one
// odd field does not cost the whole reply.

// A scalar is a string, or any other value as its JSON. null is empty.
type scalar string

func (t *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(t))
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, data)
	*t = scalar(compact.String())
	return err
}

// number is a number, bare or in quotes. Anything else is 0.
type number float64

func (n *number) UnmarshalJSON(data []byte) error {
	var digits json.Number
	if json.Unmarshal(data, &digits) == nil {
		if value, err := digits.Float64(); err == nil {
			*n = number(value)
		}
	}
	return nil
}

// moment is a time in UTC. Anything that is none is the zero time.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSON(data []byte) error {
	const lastYear = 9999 // that JSON can encode
	value := string(bytes.Trim(data, `"`))
	at, _ := time.Parse(time.RFC3339, value)
	if milliseconds, err := strconv.ParseInt(value, 10, 64); err == nil && milliseconds > 0 {
		at = time.UnixMilli(milliseconds)
	}
	if at = at.UTC(); 0 < at.Year() && at.Year() <= lastYear {
		m.Time = at
	}
	return nil
}

// listIn decodes a list that is a reply's whole data, or is under one of keys.
// Any other reply, {} and null too, is an error: it must not read as "nothing is deployed".
func listIn[T any](data json.RawMessage, keys ...string) ([]T, error) {
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) == nil {
		data = nil
		for _, key := range keys {
			if data == nil {
				data = object[key]
			}
		}
	}
	var list []T
	if json.Unmarshal(data, &list) != nil || list == nil {
		return nil, misshapen()
	}
	return list, nil
}
