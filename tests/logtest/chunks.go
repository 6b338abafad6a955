package logtest

import "docket/tests/harness"

// ForgetContent makes an event of an export what the history and the feed show of it, which is no file's content,
// and nothing that only its leaf needs.
func ForgetContent(e harness.JSON) {
	for _, field := range []string{"salt", "digest", "leaf"} {
		delete(e.Value.(harness.Obj), field)
	}
	if e.At("erased").Value != nil {
		e.Value.(harness.Obj)["correlation_id"] = ""
	} else if e.Str("type") == "file.chunk_added" {
		delete(e.At("data").Value.(harness.Obj), "content")
	}
}
