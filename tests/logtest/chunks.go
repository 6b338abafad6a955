package logtest

import "docket/tests/harness"

// ForgetContent makes an event of an export what the history and the feed show of it, which is no file's content.
func ForgetContent(e harness.JSON) {
	if e.Str("type") == "file.chunk_added" {
		delete(e.At("data").Value.(harness.Obj), "content")
	}
}
