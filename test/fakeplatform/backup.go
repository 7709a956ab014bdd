package fakeplatform

// The platform claims to have every blob already, so nothing is uploaded.
func init() {
	const base = " /developer/agents/{agent}/backup"
	route("POST"+base+"/blob-upload-urls", func(*call) (int, any) { return ok(object{"urls": object{}}) })
	route("POST"+base+"/check-blobs", func(c *call) (int, any) {
		var body struct{ Hashes []string }
		c.decode(&body)
		return ok(object{"missing": []string{}, "existing": body.Hashes, "results": object{}})
	})
	route("POST"+base+"/manifest", func(c *call) (int, any) {
		c.agent.backups++
		return ok(object{"activeVersion": c.agent.backups})
	})
	route("GET"+base+"/manifest", func(*call) (int, any) { return notFound("Backup") })
}
