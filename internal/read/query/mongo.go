package query

import "strings"

// Mongo tells what a method of a MongoDB database or collection does, in the
// spelling of the shell or of any driver. For one that takes a filter, all says
// that the filter is empty. known is false for any other name.
func Mongo(method string, all bool) (f Finding, known bool) {
	switch strings.ToLower(strings.ReplaceAll(method, "_", "")) {
	case "dropdatabase":
		return risky("mongo.drop", "drops a database"), true
	case "drop", "dropcollection":
		return risky("mongo.drop", "drops a collection"), true
	case "dropuser", "dropallusers", "droprole", "dropallroles", "dropallusersfromdatabase":
		return risky("mongo.drop", "drops a database's users"), true
	case "shutdownserver", "shutdown":
		return risky("mongo.server", "stops a database server"), true
	case "deletemany", "remove":
		if all {
			return risky("mongo.delete", "deletes every record of a collection"), true
		}
	case "updatemany":
		if all {
			return risky("mongo.update", "overwrites every record of a collection"), true
		}
	case "insert", "insertone", "insertmany", "update", "updateone", "replaceone", "deleteone", "bulkwrite", "findoneandupdate", "findoneanddelete",
		"findoneandreplace", "findandmodify", "createindex", "dropindex", "dropindexes", "createcollection", "renamecollection", "createuser":
	default:
		return Finding{}, false
	}
	return notable("mongo.write", "changes records in a database"), true
}
