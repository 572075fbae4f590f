package settings

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/pgerror"
)

func show(t *testing.T, s *Settings, name string) string {
	t.Helper()
	_, text, err := s.Show(name)
	require.NoError(t, err)
	return text
}

func TestCanonicalValuesAndErrors(t *testing.T) {
	for _, c := range []struct {
		name   string
		values []string
		want   string // Or a SQLSTATE.
	}{
		{"search_path", []string{"$user", "My", "b"}, `"$user", "My", b`},
		{"search_path", []string{""}, `""`},
		{"datestyle", []string{"german"}, "German, DMY"},
		{"datestyle", []string{"euro", "sql"}, "SQL, DMY"},
		{"datestyle", []string{"iso", "sql"}, "22023"},
		{"timezone", []string{"europe/warsaw"}, "Europe/Warsaw"},
		{"timezone", []string{"-7"}, "<-07>+07"},
		{"timezone", []string{"a", "b"}, "22023"},
		{"statement_timeout", []string{"90000"}, "90s"},
		{"statement_timeout", []string{"1.5 h"}, "90min"},
		{"statement_timeout", []string{"0x10"}, "16ms"},
		{"statement_timeout", []string{"1MB"}, "22023"},
		{"statement_timeout", []string{"-1"}, "22023"},
		{"statement_timeout", []string{"100d"}, "22023"},
		{"effective_cache_size", []string{"1024"}, "8MB"},
		{"random_page_cost", []string{"1.10"}, "1.1"},
		{"enable_seqscan", []string{"0"}, "off"},
		{"synchronous_commit", []string{"TRUE"}, "on"},
		{"client_encoding", []string{"'utf-8'"}, "UTF8"},
		{"client_encoding", []string{"latin1"}, "0A000"},
		{"standard_conforming_strings", []string{"off"}, "0A000"},
		{"transaction_isolation", nil, "0A000"},
		{"role", []string{"other"}, "0A000"},
		{"server_version", []string{"9"}, "55P02"},
		{"nothing", []string{"1"}, "42704"},
		{"app.tenant", []string{"7"}, "7"},
		{"app..tenant", []string{"7"}, "42602"},
	} {
		_, got, err := Check(c.name, c.values)
		if err != nil {
			got = string(pgerror.From(err).Code)
		}
		require.Equal(t, c.want, got, "%s = %q", c.name, c.values)
	}
}

func TestInitialValuesAreCanonical(t *testing.T) {
	s := defaults("")
	for _, p := range declared().list {
		value, err := p.parse(s, p, p.display(p.initial))
		require.NoError(t, err)
		require.Equal(t, p.initial, value, p.name)
	}
}

func TestStartupValuesAreResetValues(t *testing.T) {
	s, err := New("ann", [][2]string{{"lock_timeout", "1"}, {"options", `-c lock_timeout=2s --search-path=a,\ b`}})
	require.NoError(t, err)
	require.NoError(t, s.SetText("lock_timeout", "5", false))
	require.NoError(t, s.SetText("timezone", "3.5", false))
	require.Equal(t, "<+03:30>-03:30", s.Env.TimeZone.String())
	s.ResetAll()
	require.Equal(t, 2*time.Second, s.LockTimeout)
	require.Equal(t, []string{"a", "b"}, s.SearchPath)
	require.Equal(t, "UTC", s.Env.TimeZone.String())
	require.Equal(t, "ann", show(t, s, "session_authorization"))
}

func TestTransactions(t *testing.T) {
	s := defaults("ann")
	set := func(value string, local bool) { require.NoError(t, s.SetText("application_name", value, local)) }
	s.Report(func(string, string) {})

	set("local", true)
	set("kept", false)
	mark := s.Mark()
	set("undone", false)
	s.RollbackTo(mark)
	set("local again", true)
	s.Commit()
	require.Equal(t, "kept", s.ApplicationName)

	set("aborted", false)
	s.RollbackTo(0)
	var reports []string
	s.Report(func(name, value string) { reports = append(reports, name+"="+value) })
	require.Equal(t, []string{"application_name=kept"}, reports)

	require.Zero(t, testing.AllocsPerRun(10, func() {
		s.Begin()
		s.RollbackTo(s.Mark())
		s.Commit()
		s.Report(nil)
	}))
}
