package files

import (
	"io/fs"
	"os"
	"syscall"
)

// hasOtherNames tells whether an open file has hard links, or may have.
func hasOtherNames(file *os.File, _ fs.FileInfo) bool {
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) != nil || info.NumberOfLinks > 1
}
