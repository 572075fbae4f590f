package types

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/pgerror"
)

func TestNumberForms(t *testing.T) {
	env := DefaultEnv()
	for _, c := range []struct {
		typ                 *Type
		input, text, binary string
	}{
		{Bool, " YE ", "t", "01"},
		{Bool, "of", "f", "00"},
		{Int2, "-0x8000", "-32768", "8000"},
		{Int4, " +1_000 ", "1000", "000003e8"},
		{Int8, "0b_101", "5", "0000000000000005"},
		{Oid, "-1", "4294967295", "ffffffff"},
		{Float4, "0.0001", "0.0001", "38d1b717"},
		{Float4, "1000000", "1e+06", "49742400"},
		{Float8, "1e23", "9.999999999999999e+22", "44b52d02c7e14af6"},
		{Float8, "-0", "-0", "8000000000000000"},
		{Float8, "0x10", "16", "4030000000000000"},
		{Float8, "nan", "NaN", "7ff8000000000000"},
		{Numeric, "0.00", "0.00", "0000000000000002"},
		{Numeric, "-12345.678", "-12345.678", "0003000140000003000109291a7c"},
		{Numeric, "1e8", "100000000", "00010002000000000001"},
		{Numeric, "1.0e-5", "0.000010", "0001fffe0000000603e8"},
		{Numeric, "-inf", "-Infinity", "00000000f0000020"},
	} {
		d, err := c.typ.Parse(env, c.input)
		require.NoError(t, err, c.input)
		require.Equal(t, c.text, c.typ.Text(env, d))
		sent := c.typ.Send(env, nil, d)
		require.Equal(t, c.binary, hex.EncodeToString(sent), c.input)
		d, err = c.typ.Receive(env, string(sent))
		require.NoError(t, err, c.input)
		require.Equal(t, c.text, c.typ.Text(env, d))
		_, err = c.typ.Receive(env, string(sent[1:]))
		require.Error(t, err, c.input)
	}
}

func TestNumberInputErrors(t *testing.T) {
	for code, inputs := range map[pgerror.Code]map[*Type][]string{
		pgerror.InvalidTextRepresentation: {
			Bool: {"", "o", "truee"}, Int4: {"", "1.0", "_1", "1_", "1__0", "0x", "- 1"}, Oid: {"1_0", "09"},
			Float8: {"", "1_0", "1e", "1 2"}, Numeric: {".", "1e", "1_.0", "1._0", "+NaN", "0x1.8", "1e0x1"},
		},
		pgerror.NumericValueOutOfRange: {
			Int2: {"32768"}, Int8: {"9223372036854775808"}, Oid: {"4294967296"}, Float4: {"1e39", "1e-46"},
			Float8: {"1e309", "1e-400"}, Numeric: {"1e131072", "1e-16384", "1e9999999999"},
		},
	} {
		for typ, texts := range inputs {
			for _, text := range texts {
				_, err := typ.Parse(DefaultEnv(), text)
				require.True(t, pgerror.Is(err, code), "%s %q: %v", typ, text, err)
			}
		}
	}
}
