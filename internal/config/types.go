package config

import (
	"errors"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Size is a number of bytes, written as 4096, 1MiB or 50MB.
type Size int64

type sizeUnit struct {
	name  string
	bytes Size
}

// sizeUnits lists the largest first.
func sizeUnits() []sizeUnit {
	return []sizeUnit{
		{"TiB", 1 << 40}, {"TB", 1e12}, {"GiB", 1 << 30}, {"GB", 1e9},
		{"MiB", 1 << 20}, {"MB", 1e6}, {"KiB", 1 << 10}, {"kB", 1e3}, {"B", 1},
	}
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	number := strings.TrimRightFunc(written, unicode.IsLetter)
	unit := written[len(number):]
	if n, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil && n >= 0 {
		for _, u := range sizeUnits() {
			bytes := math.Round(n * float64(u.bytes))
			if (strings.EqualFold(unit, u.name) || unit == "" && u.bytes == 1) && bytes < math.MaxInt64 {
				*s = Size(bytes)
				return nil
			}
		}
	}
	return errors.New("give a size such as 512KiB, 1MiB or 50MB")
}

// String uses the largest unit that is exact.
func (s Size) String() string {
	for _, u := range sizeUnits() {
		if s != 0 && s%u.bytes == 0 {
			return strconv.FormatInt(int64(s/u.bytes), 10) + u.name
		}
	}
	return "0"
}

// Zone is an IANA time zone. Its zero value is the machine's.
type Zone struct{ location *time.Location }

// Location returns the zone's rules.
func (z Zone) Location() *time.Location {
	if z.location == nil {
		return time.Local
	}
	return z.location
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (z *Zone) UnmarshalText(text []byte) error {
	name := strings.TrimSpace(string(text))
	if name == "" || name == "Local" {
		*z = Zone{}
		return nil
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return errors.New("give an IANA time zone, such as Europe/Berlin or America/New_York")
	}
	z.location = location
	return nil
}

// String returns the zone's name, or "" for the machine's.
func (z Zone) String() string {
	if z.location == nil {
		return ""
	}
	return z.location.String()
}

// URL is an http or https address, or empty.
type URL string

// UnmarshalText implements encoding.TextUnmarshaler.
func (u *URL) UnmarshalText(text []byte) error {
	address := strings.TrimSpace(string(text))
	parsed, err := url.Parse(address)
	if address != "" && (err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("give an address that starts with http:// or https://")
	}
	*u = URL(address)
	return nil
}
