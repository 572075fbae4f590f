package types

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/pgerror"
)

func TestStringTypesRoundTrip(t *testing.T) {
	env := DefaultEnv()
	for _, tc := range []struct {
		typ      *Type
		in, want string
	}{
		{Char, "", ""}, {Char, "abc", "a"}, {Char, `\101`, "A"}, {Char, "é", `\303`},
		{Bytea, `a\\\001`, `\x615c01`}, {Bytea, `\x De Ad`, `\xdead`},
		{Bit, "", ""}, {Bit, "b101", "101"}, {Varbit, "x1F3", "000111110011"},
		{UUID, "{A0EEBC99-9c0b4ef8-bb6d6bb9-bd380a11}", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{Inet, "10.1.2.3/32", "10.1.2.3"}, {Inet, "10.1/16", "10.1.0.0/16"}, {Inet, "::4.3.2.1/24", "::4.3.2.1/24"},
		{Cidr, "192.168", "192.168.0.0/24"}, {Cidr, "0x0a", "10.0.0.0/8"}, {Cidr, "10:23::F1", "10:23::f1/128"},
		{Macaddr, "0800.2b01.0203", "08:00:2b:01:02:03"}, {Macaddr8, "08002b:010203", "08:00:2b:ff:fe:01:02:03"},
	} {
		d, err := tc.typ.Parse(env, tc.in)
		require.NoError(t, err, tc.in)
		require.Equal(t, tc.want, tc.typ.Text(env, d))
		sent := string(tc.typ.Send(env, nil, d))
		received, err := tc.typ.Receive(env, sent)
		require.NoError(t, err, tc.in)
		require.Equal(t, d, received)
		if tc.typ != Bytea {
			_, err = tc.typ.Receive(env, sent+"x")
			require.ErrorIs(t, err, ErrBinaryFormat, tc.in)
		}
	}
}

func TestLengthModifiers(t *testing.T) {
	for _, tc := range []struct {
		typ          *Type
		in, explicit string
		assignment   pgerror.Code
	}{
		{Bpchar, "é", "é  ", ""}, {Bpchar, "abc  ", "abc", ""}, {Bpchar, "éééé", "ééé", pgerror.StringDataRightTruncation},
		{Varchar, "é", "é", ""}, {Varchar, "ab c", "ab ", pgerror.StringDataRightTruncation},
		{Bit, "1", "100", pgerror.StringDataLengthMismatch}, {Varbit, "1011", "101", pgerror.StringDataRightTruncation},
	} {
		typmod, err := tc.typ.Modifier.Pack([]int32{3})
		require.NoError(t, err)
		d, err := tc.typ.Modifier.Apply(Datum{Str: tc.in}, typmod, true)
		require.NoError(t, err)
		require.Equal(t, tc.explicit, d.Str)
		_, err = tc.typ.Modifier.Apply(Datum{Str: tc.in}, typmod, false)
		require.True(t, err == nil && tc.assignment == "" || pgerror.Is(err, tc.assignment), tc.in)
	}
}

func TestInetOrder(t *testing.T) {
	var previous Datum
	for _, s := range []string{"9.1.2.3/8", "10.0.0.0/8", "10.9.9.9/8", "10.0.0.0/32", "10.1.0.0/16", "255.0.0.0", "::/0", "::1"} {
		d, err := Inet.Parse(nil, s)
		require.NoError(t, err)
		require.Negative(t, Inet.Compare(previous, d), s)
		previous = d
	}
}
