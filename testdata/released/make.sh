#!/usr/bin/env bash
# Has a release's two programs fill a home, and packs it. See README.md.
# Usage: make.sh GATE GATE-SERVER ARCHIVE
set -euo pipefail
if [[ $$ != 1 ]]; then
  exec unshare --map-root-user --mount --net --uts --pid --fork --mount-proc \
    env -i HOME=/home/dev PATH=/home/bin:/usr/bin:/bin:/usr/sbin bash "$0" "$1" "$2" >"$3"
fi
exec 3>&1 >&2 4<"$1" 5<"$2"
mount -t tmpfs home /home
hostname laptop
ip link set lo up
mkdir -p /home/bin ~/{app/notes,other,.claude,.config/gate/catalog}
cat <&4 >/home/bin/gate
cat <&5 >/home/bin/gate-server
chmod +x /home/bin/*

# hook SESSION TOOL INPUT [FIELDS] announces a call in the current folder.
hook() {
  printf '{"hook_event_name":"PreToolUse","session_id":"%s","cwd":"%s","tool_use_id":"call_%s","tool_name":"%s","tool_input":%s%s}' \
    "$1" "$PWD" $RANDOM "$2" "$3" "${4-}" | gate hook
}
api() { curl -fsS -b /home/cookies -c /home/cookies -X "$1" "http://127.0.0.1:4283/api/v1/$2" ${3+--json "$3"}; }
waiting() { until api GET questions | grep -oP '"id":"\K[^"]+' | head -1 | grep .; do sleep 0.1; done; }

printf '[user]\n\tname = Dev\n\temail = dev@example.com\n' >~/.gitconfig
cat >~/.config/gate/config.toml <<'END'
version = 1
rules = [{ verdict = "deny", command = "npm publish", reason = "Releases come from CI." }]

[projects."~/app"]
confine = true
END
cat >~/.config/gate/catalog/acme.toml <<'END'
version = 1
about = "Our deployment tool"

[[rule]]
name = "deploy"
match = ["deploy"]
level = "risky"
does = "changes what customers run"
END
echo '{ "model": "opus" }' >~/.claude/settings.json
gate install claude

git init -q --template= -b main ~/other
cd ~/app
git init -q --template= -b main
echo 'version 1' | tee app.txt >kept.txt
echo 'rules = [{ verdict = "allow", command = "terraform apply" }]' >.gate.toml
git add . && git commit -qm Start
echo y | script -qec 'gate trust' /dev/null
gate shadow -- sh -c 'echo draft >draft.txt' </dev/null

# One run deletes unsaved work. Another edits two files, and the person keeps one.
echo 'an idea' >notes/ideas.md
printf '#!/bin/sh\n' >notes/run.sh
chmod 755 notes/run.sh
ln -s ideas.md notes/latest
hook tidying Bash '{"command":"rm -r notes"}'
rm -r notes
echo 'version 2, unsaved' >app.txt
for file in app.txt kept.txt; do
  hook editing Edit '{"file_path":"/home/dev/app/'$file'","old_string":"version","new_string":"edition"}'
  sed -i s/version/edition/ $file
done
gate review --keep kept.txt

hook holding Bash '{"command":"kubectl delete namespace shop"}' ',"turn_id":"1","model":"gpt-5.5"'
gate kill killed-here

gate-server >/dev/null &
server=$!
until curl -fs http://127.0.0.1:4283/healthz; do sleep 0.1; done
api POST session '{"token":"'"$(gate-server link | cut -d= -f2)"'","name":"phone"}'
awk '/127.0.0.1/ { printf "%s=%s", $6, $7 }' /home/cookies >~/cookie
gate-server key create laptop | gate login --no-keychain --url http://127.0.0.1:4283
hook asking Bash '{"command":"terraform destroy"}' &
api POST "questions/$(waiting)/answer" '{"value":"no","message":"Not on a Friday."}'
wait $!
hook asking Bash '{"command":"acme deploy"}' &
api POST "questions/$(waiting)/answer" '{"value":"yes"}'
wait $!
machine=$(gate-server key list | grep -oP 'pk_\K[^.]+')
api PUT kill '{"on":true,"machineId":"'"$machine"'","session":"killed-there"}'
hook killed-there Bash '{"command":"terraform destroy"}'
kill $server
wait $server

gate audit verify | grep -oP 'Anchor: \K.*' >~/anchor
gate audit --json --last 0 >~/events.jsonl
date -u +%FT%TZ >~/made
tar -czf - -C /home --sort=name --owner=0 --group=0 --numeric-owner dev >&3
