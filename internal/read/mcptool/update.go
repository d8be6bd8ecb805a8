package mcptool

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// contents are the lists and texts that make up a thing, as opposed to the marks on it.
const contents = "node member user record row rule item step panel block children page entry entries question field column route " +
	"policy policies permission variable env_var secret track task trigger action widget slide collaborator origin target variant"

// updateDeletes reports whether a call that is named as a change takes content away.
func (c *call) updateDeletes() bool {
	if c.verb != changes && c.verb != unknownVerb || among(c.word, "create add new generate send reply comment type fill click navigate") {
		return false
	}
	if c.all.has("browser playwright puppeteer devtools todo memory") {
		return false
	}
	replaces := c.name.has("update set put replace overwrite write patch save sync")
	if _, unsets := c.args.find("$unset unset"); unsets && c.name.has("many") { // MongoDB drops the field from each document
		return true
	}
	return slices.ContainsFunc(c.args, func(arg argument) bool {
		return c.trashes(arg) || arg.switchesOnDeleting() || arg.isDeletingStep() || replaces && c.blanks(arg)
	})
}

// trashes spots a change that puts a thing in the bin, which Notion calls archiving.
func (c *call) trashes(arg argument) bool {
	key := split(arg.key)
	if arg.value.Type == gjson.True {
		return key.has("trash trashed") && !key.has("include") || key.has("archived") && c.all.has("notion")
	}
	if key.has("status") {
		endsEvent := arg.value.Str == "cancelled" && c.all.has("calendar")
		return endsEvent || arg.value.Str == "trash"
	}
	return key.has("add") && key.has("label") && arg.value.Str == "TRASH"
}

// switchesOnDeleting spots allow_deleting_content: true, and a state of "deleted".
func (arg argument) switchesOnDeleting() bool {
	key := split(arg.key)
	if arg.value.Type == gjson.True {
		deletes := key.has("delete deleting deleted destroy purge prune truncate wipe drop") || key.has("remove clear") && key.has("all existing missing")
		return deletes && !key.has(slight+" protection protect prevent include show branch can on") || deletes && key.has("allow")
	}
	return key.has("state status") && among(strings.ToLower(arg.value.Str), "deleted destroyed purged absent")
}

// isDeletingStep spots one step of a batch: {"deleteSheet": {…}} or {"type": "removeNode"}.
func (arg argument) isDeletingStep() bool {
	step := split(arg.key)
	switch {
	case arg.value.Type == gjson.String && among(arg.key, "action op operation command mode write_disposition"), arg.key == "type" && arg.depth > 2:
		step = split(arg.value.Str)
	case arg.value.Type != gjson.JSON || isEmpty(arg.value):
		return false
	}
	if len(step) == 0 || len(step) > 4 || step.has("label tag reaction assignee reviewer watcher filter style bullet format formatting connection range text") {
		return false
	}
	return among(step[0], "delete destroy drop purge") || step.has("truncate") || step[0] == "remove" && step.has(contents)
}

// blanks spots content that is replaced with nothing.
func (c *call) blanks(arg argument) bool {
	if arg.depth > 3 {
		return false
	}
	if arg.value.Raw == "null" {
		return among(arg.key, "data content") && c.name.has("set put replace write")
	}
	if arg.value.IsArray() {
		replacesContents := c.name.has("replace") && c.name.has(contents)
		return isEmpty(arg.value) && (replacesContents || among(arg.key, contents+" value"))
	}
	if arg.value.Type != gjson.String || strings.TrimSpace(arg.value.Str) != "" {
		return false
	}
	if _, partial := c.args.find("old_str old_string old_text find search selection_with_ellipsis"); partial {
		return false
	}
	return among(arg.key, "content new_str new_content body markdown html text") && c.name.has("page document doc note file article post wiki content")
}

// speaksForPerson reports whether a call sends mail or a text message, or posts in public.
func (c *call) speaksForPerson() bool {
	if c.verb == looks || c.verb == removes || c.args.on("draft") || c.name.has("draft") && !c.name.has("send") {
		return false
	}
	isMail := c.all.has("mail email gmail outlook sms smtp campaign newsletter broadcast whatsapp imessage resend sendgrid twilio")
	isPublic := c.all.has("tweet twitter mastodon bluesky bsky linkedin reddit")
	return isMail && c.name.has("send reply forward") && !c.name.has("test") || isPublic && c.name.has("post create reply send publish")
}

// postedTo returns the OWNER/NAME of the repository in which a call opens or comments on something, or "".
func (c *call) postedTo() string {
	owner, repo := c.args.text("owner"), c.args.text("repo")
	if owner == "" { // GitLab's tools take one path
		owner, repo, _ = strings.Cut(c.args.text("project_id project repo repository"), "/")
	}
	creates := among(c.word, "create add comment reply") || c.args.text("method") == "create"
	if owner == "" || repo == "" || !creates || !c.name.has("issue comment pull discussion review") {
		return ""
	}
	return owner + "/" + repo
}
