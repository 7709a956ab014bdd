package plan

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/qa/store"
)

// The hosts that stand for real ones end in .test, which nobody can own.
func TestScan(t *testing.T) {
	allowed := store.Allowed{LinkHosts: []string{"help.shop.test"}, EmailDomain: "shop.test"}
	mail, site := RealData{Real: []string{"an email at real.test"}}, RealData{Real: []string{"a link to real.test"}}
	for text, want := range map[string]RealData{
		"Mail ada@example.com, or Bob@Mail.Example.ORG.":          {},
		"See (https://example.net/a?b=1) and www.example.com.":    {},
		"https://example.com:8443, https://help.shop.test/refund": {},
		"qa@shop.test, test+1@shop.test, 'demo.2@shop.test'":      {},
		"3@4.50 each, left-pad@1.2.3, index.ts, and/or https://":  {},
		"07700 900123, +1 (202) 555-0142, 2030-01-02 10:30":       {},

		"ada@real.test":                                   mail,
		"ADA@REAL.TEST.":                                  mail,
		"ada＠real．test":                                   mail,
		`{"to":["ada\u0040real.test"]}`:                   mail,
		`{"ada@real.test":1}`:                             mail,
		`[1e999,"ada@real.test"]`:                         mail,
		`{"body":"{\"to\":\"ada\\u0040real.test\"}"}`:     mail,
		"https://example.com/?to=ada%40real.test":         mail,
		"HTTP://Real.Test/x":                              site,
		`{"url":"https:\/\/real.test"}`:                   site,
		"https:real.test":                                 site,
		"ftp://real.test":                                 site,
		"https://example.com/?u=https%3A%2F%2Freal.test":  site,
		"[a](https://example.com/),[b](http://real.test)": site,

		"https://example.com@real.test/": {Real: []string{"a link to real.test", "an email at real.test"}},
		`https://real.test\@example.com`: site,
		"https://example.com.real.test":  {Real: []string{"a link to example.com.real.test"}},
		"www.real.test":                  {Real: []string{"a link to www.real.test"}},
		"http://192.0.2.1:80/":           {Real: []string{"a link to 192.0.2.1"}},
		"ada@example.com.real.test":      {Real: []string{"an email at example.com.real.test"}},
		"ada@shop.test qadir@shop.test":  {Real: []string{"an email at shop.test"}},
		"Ring 020 7946 0958":             {Phones: []string{"020 7946 0958"}},
	} {
		if diff := cmp.Diff(want, ScanData(allowed, text)); diff != "" {
			t.Errorf("ScanData(%q) (-want +got):\n%s", text, diff)
		}
	}
}

func TestCompanyDomain(t *testing.T) {
	for name, want := range map[string]string{
		"@Shop.Test": "shop.test", "mail.shop.test": "mail.shop.test",
		"gmail.com": "", "Yahoo.co.uk": "", "shop": "", "a@shop.test": "",
	} {
		if got, err := CompanyDomain(name); got != want || (err != nil) != (want == "") {
			t.Errorf("CompanyDomain(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
}
