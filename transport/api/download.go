package api

import (
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

// A download is an answer of any length, written as it is made.
type download struct {
	mediaType, filename string
	content             func(io.Writer) error
}

// stall is how long a download waits for its reader to take more.
const stall = time.Minute

func (d download) write(c *gin.Context) {
	out := &downloadWriter{download: d, gin: c}
	switch err := d.content(out); {
	case err == nil:
		_, _ = out.Write(nil)
	case !out.begun:
		c.Writer.Header().Del("Content-Length")
		refuse(c, err)
	default:
		// The status has gone. Breaking the connection is the only way to say that the file is not whole.
		slog.WarnContext(c.Request.Context(), "a download was cut short", "path", c.FullPath(), "error", err)
		panic(http.ErrAbortHandler)
	}
}

type downloadWriter struct {
	download
	gin   *gin.Context
	begun bool
}

func (w *downloadWriter) Write(data []byte) (int, error) {
	control := http.NewResponseController(w.gin.Writer)
	if !w.begun {
		w.begun = true
		w.gin.Header("Content-Type", w.mediaType)
		w.gin.Header("Content-Disposition", `attachment; filename="`+w.filename+`"`)
		_ = control.SetReadDeadline(time.Time{}) // its passing would cancel the request
	}
	_ = control.SetWriteDeadline(time.Now().Add(stall))
	return w.gin.Writer.Write(data)
}
