package bridge

import "encoding/json"

// A Summary is a report for a program to read.
type Summary struct {
	Status  Status `json:"status"`
	Task    string `json:"task,omitempty"`
	Error   string `json:"error,omitempty"`
	Printed string `json:"printed"`
	// Values has each value as JSON. One that was cut short is a string of its start.
	Values    []json.RawMessage `json:"values"`
	Truncated bool              `json:"truncated"`
	Notes     []string          `json:"notes,omitempty"`
}

// Summary returns the report as data.
func (r Report) Summary() Summary {
	s := Summary{
		Status: r.Status, Task: r.Task, Error: r.Error.Text, Printed: r.Printed.Text, Notes: r.Notes,
		Values:    make([]json.RawMessage, len(r.Values)),
		Truncated: r.Error.Cut || r.Printed.Cut || r.Omitted > 0,
	}
	for i, value := range r.Values {
		if s.Values[i] = json.RawMessage(value.Text.Text); value.Type == "string" || !json.Valid(s.Values[i]) {
			s.Values[i], _ = json.Marshal(value.Text.Text) // a string always encodes
		}
		s.Truncated = s.Truncated || value.Cut
	}
	return s
}
