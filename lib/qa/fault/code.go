package fault

import "errors"

// CodeOf returns the code of an error: none for nil, and Failed for one that has no code.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return Failed
}
