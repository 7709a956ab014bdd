package stdlib

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// strftime formats a time as os.date does. An unknown conversion stays as it is.
func strftime(format string, t time.Time) string {
	var out strings.Builder
	for {
		plain, rest, _ := strings.Cut(format, "%")
		if rest == "" {
			return out.String() + format
		}
		out.WriteString(plain)
		out.WriteString(conversion(rest[0], t))
		format = rest[1:]
	}
}

// layouts holds the conversions that Go has, and shorthands those that stand for others.
var (
	layouts = [256]string{
		'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'd': "02", 'e': "_2", 'h': "Jan", 'H': "15", 'I': "03",
		'j': "002", 'm': "01", 'M': "04", 'p': "PM", 'P': "pm", 'S': "05", 'y': "06", 'z': "-0700", 'Z': "MST",
	}
	shorthands = [256]string{
		'c': "%a %b %e %T %Y", 'D': "%m/%d/%y", 'F': "%Y-%m-%d", 'n': "\n", 'r': "%I:%M:%S %p", 'R': "%H:%M",
		't': "\t", 'T': "%H:%M:%S", 'x': "%D", 'X': "%T", '%': "%",
	}
)

func conversion(letter byte, t time.Time) string {
	if layout := layouts[letter]; layout != "" {
		return t.Format(layout)
	}
	if format := shorthands[letter]; format != "" {
		return strftime(format, t)
	}
	isoYear, isoWeek := t.ISOWeek()
	sinceSunday, sinceMonday := int(t.Weekday()), (int(t.Weekday())+6)%7
	switch letter {
	case 'C':
		return fmt.Sprintf("%02d", t.Year()/100)
	case 'g':
		return fmt.Sprintf("%02d", isoYear%100)
	case 'G':
		return strconv.Itoa(isoYear)
	case 'k':
		return fmt.Sprintf("%2d", t.Hour())
	case 'l':
		return fmt.Sprintf("%2d", (t.Hour()+11)%12+1)
	case 's':
		return strconv.FormatInt(t.Unix(), 10)
	case 'u':
		return strconv.Itoa(sinceMonday + 1)
	case 'U':
		return fmt.Sprintf("%02d", (t.YearDay()+6-sinceSunday)/7)
	case 'V':
		return fmt.Sprintf("%02d", isoWeek)
	case 'w':
		return strconv.Itoa(sinceSunday)
	case 'W':
		return fmt.Sprintf("%02d", (t.YearDay()+6-sinceMonday)/7)
	case 'Y':
		return strconv.Itoa(t.Year())
	}
	return string([]byte{'%', letter})
}
