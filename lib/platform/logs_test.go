package platform

import (
	"context"
	"fmt"
	"math/bits"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
)

func minute(n int) time.Time { return newYear.Add(time.Duration(n) * time.Minute) }

// paged serves pages whose entries are the given minutes. A nil page fails.
func paged(pages [][]int, read *int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		*read, _ = strconv.Atoi(r.FormValue("page"))
		if pages[*read-1] == nil {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		var rows []string
		for _, n := range pages[*read-1] {
			rows = append(rows, fmt.Sprintf(`{"timestamp":%d}`, minute(n).UnixMilli()))
		}
		fmt.Fprintf(w, `{"logs":[%s],"pagination":{"hasNextPage":%t}}`, strings.Join(rows, ","), *read < len(pages))
	}
}

func TestLogsPageBackUntilTheWindowIsCovered(t *testing.T) {
	type outcome struct {
		Minutes   []int
		Covered   bool
		PagesRead int
		Fault     fault.Code
	}
	endless := make([][]int, maxLogPages+1)
	for i := range endless {
		endless[i] = []int{5}
	}
	for name, tc := range map[string]struct {
		pages [][]int
		limit int
		want  outcome
	}{
		"both ends are included":       {[][]int{{9, 8}, {7, 6}, {3, 2}, {1}}, 9, outcome{[]int{7, 6, 3}, true, 3, ""}},
		"an empty page is no end":      {[][]int{{7}, {}, {5}}, 9, outcome{[]int{7, 5}, true, 3, ""}},
		"a new entry shifts the pages": {[][]int{{7, 6}, {6, 5}}, 9, outcome{[]int{7, 6, 5}, true, 2, ""}},
		"twins on one page both count": {[][]int{{6, 6}}, 9, outcome{[]int{6, 6}, true, 1, ""}},
		"exactly the limit":            {[][]int{{7, 6}, {2}}, 2, outcome{[]int{7, 6}, true, 2, ""}},
		"over the limit":               {[][]int{{7, 6}, {5}, {4}}, 2, outcome{[]int{7, 6}, false, 2, ""}},
		"a failure on the way":         {[][]int{{7}, nil}, 9, outcome{[]int{7}, false, 2, exchange.Forbidden}},
		"a window without end":         {endless, 9, outcome{[]int{5}, false, maxLogPages, ""}},
	} {
		var got outcome
		found, err := clientOf(t, paged(tc.pages, &got.PagesRead)).Logs(t.Context(), agent, LogFilter{}, Window{minute(3), minute(7)}, tc.limit)
		for _, entry := range found.Entries {
			got.Minutes = append(got.Minutes, int(entry.Time.Sub(newYear).Minutes()))
		}
		got.Covered, got.Fault = found.Covered, fault.CodeOf(err)
		check(t, name, tc.want, got, nil)
	}
}

func TestLogPageIsFilteredAllowlistedAndRedacted(t *testing.T) {
	var query string
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		query = r.URL.RawQuery
		fmt.Fprint(w, `{"logs":[
			{"timestamp":"2026-01-01T00:00:00Z","subType":"error","duration":"1.5","message":"`+key+` fired https://x.test/trigger/a/abcdefgh",
			 "metadata":{"logSource":"skill","userId":7,"headers":{"cookie":"c"}},"env":{"A":"1"}},
			{"message":{"password":"hunter2hunter2"},"metadata":null}],
			"pagination":{"currentPage":2,"totalPages":2,"totalCount":7,"hasPrevPage":true,"prevPage":1}}`)
	})
	got, err := client.LogPage(t.Context(), agent, LogFilter{"skill", "a&b", "error"}, 2, 5)
	check(t, "the query", "limit=5&logSource=skill&logType=error&page=2&primitiveName=a%26b", query, err)
	check(t, "the page", LogPage{
		[]LogEntry{
			{newYear, "error", "[REDACTED] fired https://x.test/trigger/a/[REDACTED]", 1.5, LogOrigin{Source: "skill", UserID: "7"}},
			{Message: `{"password":"[REDACTED]"}`},
		},
		Pagination{CurrentPage: 2, TotalPages: 2, TotalCount: 7, HasPrevPage: true, PrevPage: new(1)},
	}, got, err)
}

func TestALogLosesOtherServicesKeys(t *testing.T) {
	client := clientOf(t, always(http.StatusOK, `{"logs":[{"message":"charging with sk_live_`+`canary0123456789abcd"}]}`))
	page, err := client.LogPage(t.Context(), agent, LogFilter{}, 1, 1)
	check(t, "entries", []LogEntry{{Message: "charging with [REDACTED]"}}, page.Entries, err)
}

func TestAnOldWindowIsFoundInALogarithmicNumberOfRequests(t *testing.T) {
	const pages = 5000 // of two entries each, a minute apart
	for _, until := range []int{2 * pages, 2*pages - 2, 7777, 4096, 3, 1, -5} {
		requests := 0
		client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			requests++
			page, _ := strconv.Atoi(r.FormValue("page"))
			rows, newest := "", 2*(pages-page+1)
			if page <= pages {
				rows = fmt.Sprintf(`{"timestamp":%d},{"timestamp":%d}`, minute(newest).UnixMilli(), minute(newest-1).UnixMilli())
			}
			fmt.Fprintf(w, `{"logs":[%s],"pagination":{"hasNextPage":%t}}`, rows, page < pages)
		})
		want := LogWindow{Covered: true}
		for n := until; n >= max(until-2, 1); n-- {
			want.Entries = append(want.Entries, LogEntry{Time: minute(n)})
		}
		got, err := client.Logs(t.Context(), agent, LogFilter{}, Window{minute(until - 2), minute(until)}, 9)
		check(t, fmt.Sprint("until ", until), want, got, err)
		if most := 2*bits.Len(pages) + 2; requests > most {
			t.Errorf("until %d took %d requests, want at most %d", until, requests, most)
		}
	}
}

func TestLogRequestsStayWithinThePlatformsRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r rate
		var times []time.Time
		for range 3 * logCallsPerMinute {
			check(t, "a wait", nil, r.wait(t.Context()), nil)
			times = append(times, time.Now())
		}
		for i := range times[120:] {
			if gap := times[i+120].Sub(times[i]); gap < time.Minute {
				t.Fatalf("121 calls in %s", gap)
			}
		}
		hurried, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		check(t, "with no time to wait", exchange.Unavailable, fault.CodeOf(r.wait(hurried)), nil)
	})
}
