// Package httpapi serves sessions over HTTP, with answers in JSON.
//
// Invariants:
//  1. It decodes, calls a session and encodes. It holds no SQL logic and never touches the store.
//  2. A request has a session of its own, which ends when it is answered or its client hangs up.
//  3. Results stream. An answer that fails midway is neither whole HTTP nor whole JSON.
//  4. An option that is not built is refused with 0A000, unless it is only a hint.
//  5. There are no credentials, so a web page from elsewhere must not be able to use it through a browser.
package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/sql/pgerror"
)

const (
	sqlStateHeader = "X-Pondra-Sqlstate"
	noticesHeader  = "X-Pondra-Notices"
	sessionHeader  = "X-Pondra-Session"
)

// Options configure an API.
type Options struct {
	// Name and Address are what /stats calls the data folder and this server.
	Name, Address string
	// BodyBytes bounds the body of a request, by default to 1 GiB.
	BodyBytes int64
}

// An API is the HTTP handler of an engine.
type API struct {
	http.Handler
	engine   *exec.Engine
	options  Options
	stopping atomic.Bool
}

// New returns the API of an engine.
func New(engine *exec.Engine, options Options) *API {
	options.BodyBytes = cmp.Or(options.BodyBytes, 1<<30)
	router := echo.New()
	a := &API{Handler: router, engine: engine, options: options}
	router.HTTPErrorHandler = sendError
	router.Use(refuseOtherSites)
	router.POST("/sql", a.sql, a.unlessStopping)
	router.POST("/tier", a.tier, a.unlessStopping)
	router.GET("/sql/pages/:id", unsupported("reading an answer by pages"))
	router.DELETE("/sessions/:id", unsupported(sessions))
	reads := []string{http.MethodGet, http.MethodHead}
	router.Match(reads, "/healthz", say("ok"))
	router.Match(reads, "/ready", say("ready"), a.unlessStopping)
	router.Match(reads, "/stats", a.stats)
	return a
}

// Stop makes it answer 503 to all that needs a session. Closing the engine ends the requests that are running.
func (a *API) Stop() { a.stopping.Store(true) }

func (a *API) unlessStopping(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if a.stopping.Load() {
			return pgerror.New(pgerror.CannotConnectNow, "the database system is shutting down")
		}
		return next(c)
	}
}

func say(text string) echo.HandlerFunc {
	return func(c echo.Context) error { return c.String(http.StatusOK, text) }
}

func unsupported(feature string) echo.HandlerFunc {
	return func(echo.Context) error { return pgerror.Unsupported("%s", feature) }
}

// refuseOtherSites checks the Host as well as the origin, since a site that points its own name at loopback is, to a
// browser, the same origin.
func refuseOtherSites(next echo.HandlerFunc) echo.HandlerFunc {
	origins := http.NewCrossOriginProtection()
	return func(c echo.Context) error {
		if !isLoopback(c.Request().Host) {
			return echo.NewHTTPError(http.StatusForbidden, "a server without credentials answers only to localhost or a loopback address")
		}
		if origins.Check(c.Request()) != nil {
			return echo.NewHTTPError(http.StatusForbidden, "requests from the pages of other sites are refused")
		}
		return next(c)
	}
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

// inSession runs use in a new session, which is terminated if the client hangs up. Its context ends with the session.
func (a *API) inSession(c echo.Context, use func(context.Context, *answer) error) (err error) {
	ctx, cancel := context.WithCancel(c.Request().Context())
	defer cancel()
	out := &answer{response: c.Response(), cancel: cancel}
	if out.session, err = a.engine.Connect(exec.Login{User: exec.DefaultUser}, out); err != nil {
		return err
	}
	defer out.session.Close()
	terminated := make(chan struct{})
	stop := context.AfterFunc(c.Request().Context(), func() {
		out.session.Terminate()
		close(terminated)
	})
	defer func() {
		if !stop() {
			<-terminated // It must not interrupt the session's cleaning up.
		}
	}()
	return use(ctx, out)
}

func sendError(err error, c echo.Context) {
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
		_ = c.String(refusal.Code, fmt.Sprint(refusal.Message)) // The client can be told nothing more.
		return
	}
	failure, status, header := pgerror.From(err), http.StatusInternalServerError, c.Response().Header()
	if header.Set(sqlStateHeader, string(failure.Code)); failure.Code == pgerror.CannotConnectNow {
		status = http.StatusServiceUnavailable
		header.Set(echo.HeaderRetryAfter, "1")
	}
	header.Set(echo.HeaderXContentTypeOptions, "nosniff")
	_ = c.String(status, spell(failure)) // As above.
}

// spell gives an error's message, and then a line for each thing that explains it.
func spell(e *pgerror.Error) string {
	text := e.Message
	for _, part := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Context}} {
		if part[1] != "" {
			text += "\n" + part[0] + ": " + part[1]
		}
	}
	return text
}
