package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/release"
)

// .goreleaser.yaml begins the name of each file of a release with this.
const releasePrefix = release.Name + "-v" + release.Version + "-"

var checksumLine = regexp.MustCompile(`^([0-9a-f]{64})  (` + regexp.QuoteMeta(releasePrefix) + `(\w+-\w+)\.zip)$`)

type archiveSource struct {
	Source string `json:"source"`
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// Marketplaces returns marketplace-OS-ARCH.json for each archive in the checkout's
// dist folder, as served from baseURL. An entry has only one source, and its name
// is part of every command's and tool's name, so the archives cannot share a file.
func Marketplaces(checkout fs.FS, baseURL string) (Files, error) {
	base, err := url.Parse(baseURL)
	if err != nil || base.Scheme != "https" || base.Host == "" || base.User != nil {
		return nil, errors.New("the base URL must begin with https:// and a host, and hold no user name or password")
	}
	marketplace, err := fs.ReadFile(checkout, ".claude-plugin/marketplace.json")
	if err != nil {
		return nil, err
	}
	checksums, err := fs.ReadFile(checkout, "dist/"+releasePrefix+"checksums.txt")
	if err != nil {
		return nil, fmt.Errorf("%w: run `make dist` first", err)
	}
	files := Files{}
	for line := range strings.SplitSeq(strings.TrimSpace(string(checksums)), "\n") {
		match := checksumLine.FindStringSubmatch(strings.TrimSpace(line))
		if match == nil {
			return nil, fmt.Errorf("%q is not the checksum of one of this version's archives", line)
		}
		sum, archive, target := match[1], match[2], match[3]
		source := archiveSource{"archive", base.JoinPath(archive).String(), sum}
		entry, err := sjson.SetBytes(marketplace, "plugins.0.source", source)
		if err != nil {
			return nil, err
		}
		files["marketplace-"+target+".json"] = pretty.Pretty(entry)
	}
	return files, nil
}
