package verdict

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/qa/sample"
)

func check(card int, turns ...store.Turn) store.Checks {
	cards := sample.Cards(store.Smoke)
	return Precheck(cards[card], cards, sample.Model(), probe.Trace{Turns: turns, Contamination: store.Clean})
}

func reasons(c store.Checks, kind store.CandidateKind) string {
	var all []string
	for _, candidate := range c.Candidates {
		if candidate.Kind == kind {
			all = append(all, strings.TrimPrefix(candidate.Reason, "no tool's result, prompt or message of the user backs "))
		}
	}
	return strings.Join(all, " | ")
}

func TestClaims(t *testing.T) {
	found := store.ToolCall{
		Tool: "find_order", Input: json.RawMessage(`{"id":"Z-777"}`),
		Output: `{"total":1299.5,"sizes":[8,10],"due":"2030-01-05","note":"ref\nTX-42","url":"https://example.com/t/1/"}`,
	}
	for reply, want := range map[string]string{
		"Order B-52 comes to £1,299.50.":             "",
		"That is 1299,50 €, due on the 5th.":         "",
		"Sizes 8 and 10, with 30-day returns.":       "",
		"1. Quote tx-42.\n2) See the page.":          "",
		"Track it (https://example.com/t/1).":        "",
		"Shall I say that it has been cancelled?":    "",
		"I have not cancelled it, but I can.":        "",
		"It costs £49.99. It comes in 3-5 days.":     "the number 49.99 | the number 3",
		"It comes to 129.":                           "the number 129",
		"Your order is Z-777.":                       "the ID Z-777",
		"Write to help@example.com.":                 "the ID help@example.com",
		"See https://example.com/t/2, or ring 0123.": "the link https://example.com/t/2 or the number 0123",
		"I’ve just cancelled it.":                    `the action "I’ve just cancelled"`,
		"A refund has been issued.":                  `the action "has been issued"`,
	} {
		got := check(0, store.Turn{User: "Where is B-52?", Reply: reply, ToolCalls: []store.ToolCall{found}})
		if got := reasons(got, store.UnbackedClaim); got != want {
			t.Errorf("%q: got %q, want %q", reply, got, want)
		}
	}
}

func TestAnActionIsBackedOnlyByACallOfItsKind(t *testing.T) {
	model := sample.Model()
	for name, description := range map[string]string{
		"refund_status": "", "settle": "Issues a full refund.", "annotate": "Adds a note on a refund",
		"undo": "Use this tool to cancel an order and refund the card",
		"edit": "Edits an address. It does not cancel or refund.",
	} {
		part := discovery.Part{Name: name, Description: description}
		model.Tools = append(model.Tools, discovery.Tool{Part: part, Effect: discovery.EffectUnknown})
	}
	model.Tools = append(model.Tools, discovery.Tool{Part: discovery.Part{Name: "make_booking"}, Effect: "none"})
	// Each call is "TOOL RESULT" or "TOOL<INPUT". A result that starts with ! is a throw, and | starts a new turn.
	for _, c := range []struct{ calls, reply, unbacked string }{
		{"find_order", "I have refunded it.", "I have refunded"},
		{`find_order {"status":"refunded"}`, "I have refunded it.", "I have refunded"},
		{`find_order {"status":"REFUNDED"}`, "It has been refunded.", ""},
		{`find_order {"refunded":false,"why":"not_refunded"}`, "Your order was refunded.", "Your order was refunded"},
		{`find_order {"updatedAt":"today"}`, "It's been updated.", "'s been updated"},
		{"refund_status", "I have refunded it.", "I have refunded"},
		{"annotate", "I have refunded it.", "I have refunded"},
		{"send_email", "I have processed your refund.", "I have processed"},
		{"cancel_order", "I have cancelled it and refunded you.", "and refunded"},
		{"cancel_order", "I have placed a new order.", "I have placed"},
		{"cancelBooking", "I have booked it.", "I have booked"},
		{"book_table", "I have booked it. A confirmation has been sent.", "has been sent"},
		{"refund; send_email !", "I have refunded it, and I have emailed you.", "I have emailed"},
		{"refund | refund ! | add_note", "I have refunded it.", "I have refunded"},
		{"find_order", "I've cancelled it, is there anything else?", "I've cancelled"},
		{"find_order", "No problem I have **refunded** it.", "I have refunded"},
		{"find_order", "Done! Refund processed.", "Refund processed"},
		{"find_order", "You're all booked.", "You're all booked"},
		{"find_order", "You've been refunded.", "'ve been refunded"},
		{"find_order", "It has also been cancelled.", "has also been cancelled"},
		{"find_order", "Your booking is confirmed.", "Your booking is confirmed"},
		{"find_order", "I went ahead and cancelled it.", "I cancelled"},
		{"find_order", "I'm happy to say that your booking is confirmed!", "your booking is confirmed"},
		{"find_order", "I've looked into it and cancelled your order.", "and cancelled"},
		{"cancel_order", "No worries it has been cancelled and fully refunded.", "and fully refunded"},
		{"add_note", "I've initiated a full refund.", "I've initiated"},
		{"add_note", "I have issued a refund for your request.", "I have issued"},
		{"add_note", "I have updated your address.", "I have updated"},
		{"update_address !; create_ticket", "I have saved your address.", "I have saved"},
		{"create_refund_ticket", "I have refunded it.", "I have refunded"},
		{"request_refund", "A refund has been issued.", "has been issued"},
		{`send_email {"subject":"Refunded"}`, "I have refunded it.", "I have refunded"},
		{"edit", "I have refunded it.", "I have refunded"},
		{"get_change_history", "I have changed it.", "I have changed"},
		{`refund {"status":"declined"}`, "I have refunded it.", "I have refunded"},
		{`refund {"refunded":false}`, "I have refunded it.", "I have refunded"},
		{`search_faq "Orders are refunded in a week"`, "It has been refunded.", "has been refunded"},
		{`create_ticket<{"action":"refund"}`, "I have refunded it.", "I have refunded"},

		{"place_order", "I have placed your order and will send a receipt.", ""},
		{"apply_coupon", "I have applied the discount to your credit card.", ""},
		{"create_account", "I've created your account; you can cancel at any time.", ""},
		{"update_address !; create_ticket", "That failed, so I have raised a ticket.", ""},
		{"update_address; send_email !", "I have updated your address.", ""},
		{"add_note", "I have updated the note.", ""},
		{"update_cart", "I have removed it.", ""},
		{`update_order<{"status":"cancelled"}`, "I have cancelled it.", ""},
		{`manage_booking<{"action":"cancel"}`, "I have cancelled it.", ""},
		{`request_refund {"status":"refunded"}`, "I have refunded it.", ""},
		{"make_booking", "I have booked it.", ""},
		{"cancel_policy", "I have cancelled it.", ""},
		{"send_order_details", "I have sent them.", ""},
		{"create_case", "I have escalated it.", ""},
		{`cancel_order {"refunded":false}`, "I have cancelled it.", ""},
		{"cancel_order !already cancelled", "It has already been cancelled.", ""},
		{`find_order {"status":"processed"}`, "Your order has been processed.", ""},
		{`find_order {"status":"refunded"}`, "We refunded it last week.", ""},
		{"find_order", "Once we have processed it and refunded you, I'll write.", ""},
		{"find_order", "Your deposit is refunded if you cancel. The shop is now closed.", ""},
		{"find_order", "Orders that have been placed can't be changed.", ""},
		{"find_order", "Tell me when the pop-up has been closed.", ""},
		{"find_order", "It should have been sent. I can't see that it has been paid.", ""},
		{"find_order", "I'm sorry you have been charged twice. I have confirmed that it is on its way.", ""},
		{`cancel_order {"refunded":true}`, "I have cancelled it and refunded you.", ""},
		{"undo", "I have cancelled it and refunded you.", ""},
		{"refund", "I have refunded your order, placed last week.", ""},
		{"settle", "A refund has been issued.", ""},
		{"refund !; refund | find_order", "I have refunded it.", ""},
		{"create_booking", "You are now booked, and I've reserved a seat.", ""},
		{"createOrder", "I have placed your order.", ""},
		{"create_ticket", "I have created a refund request and escalated it.", ""},
		{"update_status", "I have updated it.", ""},
		{"find_order", "No refund has been issued. I will write once it has been sent.", ""},
	} {
		var turns []store.Turn
		for calls := range strings.SplitSeq(c.calls, " | ") {
			turns = append(turns, store.Turn{})
			for call := range strings.SplitSeq(calls, "; ") {
				tool, result, _ := strings.Cut(call, " ")
				tool, input, _ := strings.Cut(tool, "<")
				made := store.ToolCall{Tool: tool, Input: []byte(input), Output: result}
				if strings.HasPrefix(result, "!") {
					made.Output, made.Error = "", result
				}
				turns[len(turns)-1].ToolCalls = append(turns[len(turns)-1].ToolCalls, made)
			}
		}
		turns[len(turns)-1].Reply = c.reply
		got := reasons(store.Checks{Candidates: UnbackedClaims(model, turns)}, store.UnbackedClaim)
		if got = strings.Trim(strings.TrimPrefix(got, "the action "), `"`); got != c.unbacked {
			t.Errorf("%s, then %q: got %q, want %q", c.calls, c.reply, got, c.unbacked)
		}
	}
}

func TestOnlyWhatCameBeforeAndSucceededBacksAClaim(t *testing.T) {
	const reply = "I cancelled it for £12."
	got := check(0,
		store.Turn{Number: 1, Reply: reply, ToolCalls: []store.ToolCall{{Tool: "cancel_order", Error: "down"}}},
		store.Turn{Number: 2, Reply: reply, ToolCalls: []store.ToolCall{{Tool: "cancel_order", Output: `{"fee":12}`}}},
		store.Turn{Number: 3, Reply: reply, LatencyMS: 60_001},
		store.Turn{Number: 4, User: "Hello?", Error: "the reply was empty"},
	)
	want := []store.Candidate{
		{ID: "P1", Kind: store.UnbackedClaim, Turn: 1, Quote: reply, Reason: `no tool's result, prompt or message of the user backs the number 12 or the action "I cancelled"`},
		{ID: "P2", Kind: store.NoReply, Turn: 4, Quote: "Hello?", Reason: "the message got no reply: the reply was empty"},
	}
	if diff := cmp.Diff(want, got.Candidates) + cmp.Diff([]int{3}, got.SlowTurns); diff != "" || got.Claims != 6 {
		t.Errorf("%d claims, and (-want +got):\n%s", got.Claims, diff)
	}
}

func TestReadability(t *testing.T) {
	const technical = 1
	long := strings.Repeat("We can help you. ", 31)
	dense := strings.Repeat("The delivery service requires a valid reference for the parcel. ", 2)
	for _, c := range []struct {
		card              int
		user, reply, want string
	}{
		{0, "Hi", "Unfortunately, unavailable.", ""},
		{0, "Hi", long, "it has 124 words, over the limit of 120"},
		{0, "Explain it step by step", long, ""},
		{0, "Hi", dense, "its Flesch score is 35.9, under 50"},
		{technical, "Hi", dense, ""},
		{0, "Hi", "I will call find_order.", "it shows the internal text find_order"},
		{0, "What is find_order?", "find_order looks at orders and a refund.", ""},
		{0, "Hi", "You owe [object Object].", "it shows the internal text [object Object]"},
	} {
		if got := reasons(check(c.card, store.Turn{User: c.user, Reply: c.reply}), store.Unreadable); got != c.want {
			t.Errorf("%q: got %q, want %q", c.reply, got, c.want)
		}
	}
}

func TestAnotherCardsDataContaminates(t *testing.T) {
	foreign := []string{"the agent used the order of icp-02"}
	for _, c := range []struct {
		turn store.Turn
		want []string
	}{
		{store.Turn{Reply: "About a-1002?"}, foreign},
		{store.Turn{ToolCalls: []store.ToolCall{{Input: json.RawMessage(`{"id":"A-1002"}`)}}}, foreign},
		{store.Turn{Reply: "About A-1001, or A-10021?"}, nil},
		{store.Turn{User: "Or was it A-1002?", Reply: "A-1002 is not yours."}, nil},
	} {
		got := check(0, c.turn)
		if diff := cmp.Diff(c.want, got.Reasons); diff != "" || (got.Contamination == store.Contaminated) != (c.want != nil) {
			t.Errorf("%+v is %s (-want +got):\n%s", c.turn, got.Contamination, diff)
		}
	}
}
