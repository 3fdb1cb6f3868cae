package javatext

import (
	"errors"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"
)

func TestDecimalsPrintAsBigDecimalDoes(t *testing.T) {
	for text, want := range map[string][2]string{ // toString and toPlainString
		"19.90":     {"19.90", "19.90"},
		"+007":      {"7", "7"},
		"-0.00":     {"0.00", "0.00"},
		"1e3":       {"1E+3", "1000"},
		"0E+2":      {"0E+2", "0"},
		"0.000001":  {"0.000001", "0.000001"},
		"0.0000001": {"1E-7", "0.0000001"},
		"-12.5e-10": {"-1.25E-9", "-0.00000000125"},
	} {
		d, err := ParseDecimal(text)
		if err != nil {
			t.Fatal(err)
		}
		canonical, _ := CanonicalDecimal(text)
		fromBytes, _ := DecimalFromBytes(d.UnscaledBytes(), d.Scale)
		if got := [2]string{d.String(), d.Plain()}; got != want || canonical != want[0] || fromBytes != want[0] {
			t.Errorf("%s: got %q, %s and %s, want %q", text, got, canonical, fromBytes, want)
		}
	}
}

func TestBadDecimalsAreRefused(t *testing.T) {
	for text, tooLarge := range map[string]bool{
		"": false, "-": false, "1e": false, "--1": false, "0x10": false, "1_000": false, "NaN": false,
		"1e1001": true, "1e-1001": true, "1e99999999999": true, strings.Repeat("9", MaxDigits+1): true,
	} {
		if _, err := ParseDecimal(text); err == nil || errors.Is(err, ErrDecimalSize) != tooLarge {
			t.Errorf("%.20q: got the error %v", text, err)
		}
	}
}

func TestIntegersAreTheShortestTwosComplement(t *testing.T) {
	for n, want := range map[int64]string{
		0: "\x00", 127: "\x7f", 128: "\x00\x80", -1: "\xff", -128: "\x80", -129: "\xff\x7f", math.MinInt64: "\x80\x00\x00\x00\x00\x00\x00\x00",
	} {
		var back big.Int
		err := SetIntegerBytes(&back, []byte(want))
		if got := IntegerBytes(big.NewInt(n)); string(got) != want || err != nil || back.Cmp(big.NewInt(n)) != 0 {
			t.Errorf("%d: got %q, and back %v (%v)", n, got, &back, err)
		}
	}
}

func TestDurationsAsText(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "PT0S", 90 * time.Minute: "PT1H30M", 10 * time.Second: "PT10S", -500 * time.Millisecond: "PT-0.5S",
		-61 * time.Second: "PT-1M-1S", 48*time.Hour + 1: "PT48H0.000000001S", math.MinInt64: "PT-2562047H-47M-16.854775808S",
	} {
		second, nano, ok := ParseDuration(want)
		if got := FormatDuration(d); got != want || !ok || time.Duration(second*1e9+nano) != d {
			t.Errorf("%v: got %s, and back %d s and %d ns (%t)", d, got, second, nano, ok)
		}
	}
	for _, text := range []string{"", "PT", "PTS", "PT1", "PT1.5H", "PT1S1M", "PT0.0000000001S", "PT9223372036854775807H"} {
		if _, _, ok := ParseDuration(text); ok {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestStringsAreUTF16Units(t *testing.T) {
	const text, modified = "a\x00é🙂", "a\xc0\x80é\xed\xa0\xbd\xed\xb9\x82"
	if got := AppendChars(nil, text, TwoByteNUL); string(got) != modified {
		t.Errorf("wrote %q", got)
	}
	if got, rest, err := ReadChars([]byte(modified+"!"), Len(text), TwoByteNUL); got != text || string(rest) != "!" || err != nil {
		t.Errorf("read %q before %q (%v)", got, rest, err)
	}
	if got, _, err := ReadChars([]byte("\xed\xa0\xbdx"), 2, OneByteNUL); got != "\ufffdx" || err != nil {
		t.Errorf("half a surrogate pair gave %q (%v)", got, err)
	}
	for _, bad := range []string{"\xc0\x80", "\xc3", "🙂"} {
		if _, _, err := ReadChars([]byte(bad), 1, OneByteNUL); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
	if Compare("🙂", "\uffff") >= 0 {
		t.Error("a surrogate pair does not sort before U+FFFF")
	}
}
