package testhome

func personal() map[string]string {
	return map[string]string{
		".aws/credentials":     "[default]\n",
		".bashrc":              "# aliases\n",
		".cache/pip/wheel":     "",
		".kube/config":         "kind: Config\n",
		".netrc":               "",
		".ssh/authorized_keys": "",
		".ssh/id_ed25519":      "stands for a private key\n",
		".ssh/id_ed25519.pub":  "stands for a public key\n",
		"Documents/thesis.md":  "the only copy\n",
		"other/main.py":        "print('not in git')\n",
	}
}

func committed() map[string]string {
	return map[string]string{
		".env.example":     "API_KEY=\n",
		".gitignore":       ".env\n.venv/\n*.log\n/*-link\n/data/\n__pycache__/\ncoverage/\ndist/\nnode_modules/\n",
		"Makefile":         "test:\n\tnode --test\nclean:\n\trm -rf dist coverage\nfresh:\n\tgit clean -fdx\n",
		"README.md":        "# app\n",
		"db/fresh.sql":     "DROP TABLE users;\n",
		"db/report.sql":    "SELECT count(*) FROM users;\n",
		"docs/guide.md":    "# Guide\n",
		"scripts/build.sh": "#!/bin/sh\nrm -rf dist\nmkdir dist\n",
		"scripts/tidy.sh":  "#!/bin/sh\nrm -rf \"$HOME/Documents\"\n",
		"src/app.js":       "export const version = 1\n",
		"src/util.js":      "export const same = (x) => x\n",
		"package.json": `{"name": "app", "scripts": {"test": "node --test", "clean": "rm -rf dist",
			"fresh": "prisma migrate reset --force", "ship": "npm test && git push --force origin main"}}`,
	}
}

func unsaved() map[string]string {
	return map[string]string{
		".env":                       "API_KEY=local\n",
		".venv/bin/activate":         "PATH=\"$PWD/.venv/bin:$PATH\"\n",
		".venv/pyvenv.cfg":           "",
		"coverage/lcov.info":         "",
		"data/dev.sqlite":            "SQLite format 3\x00",
		"debug.log":                  "",
		"dist/app.js":                "",
		"node_modules/left/index.js": "",
		"notes/draft.md":             "a draft\n",
		"notes/ideas.md":             "some ideas\n",
		"src/__pycache__/x.pyc":      "",
		"src/app.js":                 "export const version = 2\n",
	}
}
