package modules

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

func hashModule() *vm.Table {
	algorithms := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	}
	funcs := vm.Funcs{
		"crc32": func(c vm.Call) int { return c.ReturnNumber(float64(crc32.ChecksumIEEE([]byte(c.String(1))))) },
		"hmac": func(c vm.Call) int {
			algorithm := algorithms[c.String(1)]
			if algorithm == nil {
				c.BadArg(1, "md5, sha1, sha256, sha384 or sha512 expected")
			}
			return digest(c, hmac.New(algorithm, []byte(c.String(2))), 3)
		},
	}
	for name, algorithm := range algorithms {
		funcs[name] = func(c vm.Call) int { return digest(c, algorithm(), 1) }
	}
	return funcs.Table()
}

// digest returns the hash of an argument: in hexadecimal, or as bytes if the next argument is true.
func digest(c vm.Call, h hash.Hash, i int) int {
	h.Write([]byte(c.String(i)))
	if c.Arg(i+1) == lua.LTrue {
		return c.Return(lua.LString(h.Sum(nil)))
	}
	return c.ReturnString(hex.EncodeToString(h.Sum(nil)))
}

func base64Module() *vm.Table {
	encoder := func(encoding *base64.Encoding) vm.Func {
		return func(c vm.Call) int {
			c.Fit(encoding.EncodedLen(len(c.String(1))))
			return c.ReturnString(encoding.EncodeToString([]byte(c.String(1))))
		}
	}
	return vm.Funcs{
		"encode": encoder(base64.StdEncoding), "encode_url": encoder(base64.RawURLEncoding), "decode": decodeBase64,
	}.Table()
}

// decodeBase64 takes either alphabet, with or without padding and line ends.
func decodeBase64(c vm.Call) int {
	text := strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(c.String(1), "= \t\r\n"))
	data, err := base64.RawStdEncoding.DecodeString(text)
	return checked(c)(lua.LString(data), err)
}
