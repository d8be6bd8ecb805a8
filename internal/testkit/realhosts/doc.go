// Package realhosts holds the tests that drive a real host step by step, beside a real gate-server
// and Chromium: VS Code as code-server, and four that run in a terminal. The model is scripted.
package realhosts
