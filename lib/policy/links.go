package policy

import (
	"os"
	"path/filepath"
	"strings"
)

// resolved returns where a path leads, though its end may not exist yet.
func resolved(path string) string {
	const maxTries = 64 // elements that are missing, and links that dangle
	var missing string
	for range maxTries {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(target, missing)
		}
		path = strings.TrimRightFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator })
		dir, base := filepath.Split(path)
		if target, err := os.Readlink(path); err == nil {
			if path = target; !filepath.IsAbs(target) {
				path = dir + target
			}
		} else if dir == "" {
			break
		} else {
			path, missing = dir, filepath.Join(base, missing)
		}
	}
	return filepath.Join(path, missing)
}
