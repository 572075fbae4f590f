package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

const sessions = "a session that spans HTTP requests"

var errBlockLeftOpen = pgerror.New(pgerror.InvalidTransactionState, "the request left a transaction open, and it was rolled back").
	WithHint("Send COMMIT in the same request as BEGIN.")

func (a *API) sql(c echo.Context) error {
	if err := checkOptions(c.Request()); err != nil {
		return err
	}
	body, err := a.readBody(c)
	if err != nil {
		return err
	}
	text, args, err := decodeQuery(c.Request().Header.Get(echo.HeaderContentType), body)
	if err != nil {
		return err
	}
	return a.inSession(c, func(_ context.Context, out *answer) error {
		err := out.session.QueryNamed(text, args)
		if err == nil && out.session.Status() != 'I' {
			err = errBlockLeftOpen
		}
		return out.finish(err)
	})
}

func checkOptions(r *http.Request) error {
	if r.Header.Get(sessionHeader) != "" {
		return pgerror.Unsupported(sessions)
	}
	options, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return errMalformed(err)
	}
	for name, values := range options {
		for _, value := range values {
			switch {
			case name == "format" && value == "json":
			case name == "after", name == "spread", name == "stale_ms": // One node has seen every commit, and answers afresh.
			default:
				return pgerror.Unsupported("the option %s=%s", name, value)
			}
		}
	}
	return nil
}

func errMalformed(cause error) error {
	return pgerror.New(pgerror.ProtocolViolation, "invalid request: %v", cause)
}

func (a *API) readBody(c echo.Context) ([]byte, error) {
	limit := a.options.BodyBytes
	if c.Request().ContentLength <= limit {
		body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, c.Request().Body, limit))
		if err == nil {
			return body, nil
		} else if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
			return nil, errMalformed(err)
		}
	}
	return nil, pgerror.New(pgerror.ProgramLimitExceeded, "the body of a request may have at most %d bytes", limit)
}

// decodeQuery reads a body of SQL, or of JSON that holds SQL and its arguments.
func decodeQuery(contentType string, body []byte) (text string, args map[string]exec.NamedArgument, err error) {
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != echo.MIMEApplicationJSON {
		return string(body), nil, nil
	}
	var fields, params map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return "", nil, errMalformed(err)
	}
	for name, value := range fields {
		switch {
		case name == "sql":
			err = json.Unmarshal(value, &text)
		case name == "params":
			err = json.Unmarshal(value, &params)
		case !isEmpty(value):
			return "", nil, pgerror.Unsupported("the field %q of a request", name)
		}
		if err != nil {
			return "", nil, errMalformed(fmt.Errorf("%s: %w", name, err))
		}
	}
	args = map[string]exec.NamedArgument{}
	for name, value := range params {
		args[name] = argument(value)
	}
	return text, args, nil
}

func isEmpty(value json.RawMessage) bool {
	return string(value) == "null" || len(bytes.Trim(value, "{}[] \t\r\n")) == 0
}

// argument gives a valid JSON value the type that it would have as a literal. Lists and objects are jsonb.
func argument(value json.RawMessage) (arg exec.NamedArgument) {
	switch arg.Data = string(value); value[0] {
	case 'n':
		arg.Null = true
	case '"':
		_ = json.Unmarshal(value, &arg.Data) // It is known to be a string.
	case 't', 'f':
		arg.Type = types.Bool
	case '[', '{':
		var object map[string]*string
		if arg.Type = types.JSONB; json.Unmarshal(value, &object) == nil && len(object) == 1 && object["sql"] != nil {
			arg.Data, arg.Expression = *object["sql"], true
		}
	default:
		if n, err := strconv.ParseInt(arg.Data, 10, 64); err != nil {
			arg.Type = types.Numeric
		} else if arg.Type = types.Int8; n == int64(int32(n)) {
			arg.Type = types.Int4
		}
	}
	return arg
}
