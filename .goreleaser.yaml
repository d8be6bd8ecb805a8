version: 2
project_name: gate

env:
  # Where the archives will be served, for the Homebrew and Scoop manifests.
  - ARCHIVES={{ envOrDefault "GATE_RELEASE_URL" (printf "file://%s/dist" .Env.PWD) }}

before:
  hooks: [packaging/manuals bin/share]

builds:
  - &build
    id: gate
    main: ./cmd/gate
    binary: gate
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X agentgate/internal/sys/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: gate-server
    main: ./cmd/gate-server
    binary: gate-server

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - "*.md"
      - "docs/*.md"
      - "docs/**/*"
      - install.sh
      - "packaging/*.service"
      - "packaging/recipes/*"
      - {src: "bin/share/man/*", dst: man}
      - {src: "bin/share/completions/*", dst: completions}

# Two packages, since most machines that run agents do not run the server.
nfpms:
  - &package
    id: gate
    ids: [gate]
    package_name: gate
    description: Judges a coding agent's tool calls before they run
    maintainer: The Gate authors
    license: MIT
    formats: [deb, rpm]
    recommends: [git]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/gate/copyright}
      - {src: "*.md", dst: /usr/share/doc/gate/}
      - {src: docs, dst: /usr/share/doc/gate/docs, type: tree}
      - {src: bin/share/man/gate.1.gz, dst: /usr/share/man/man1/gate.1.gz}
      - {src: bin/share/completions/gate.bash, dst: /usr/share/bash-completion/completions/gate}
      - {src: bin/share/completions/gate.fish, dst: /usr/share/fish/vendor_completions.d/gate.fish}
      - {src: bin/share/completions/gate.zsh, dst: /usr/share/zsh/vendor-completions/_gate, packager: deb}
      - {src: bin/share/completions/gate.zsh, dst: /usr/share/zsh/site-functions/_gate, packager: rpm}
  - <<: *package
    id: gate-server
    ids: [gate-server]
    package_name: gate-server
    description: Carries Gate's questions to a phone
    recommends: [ca-certificates]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/gate-server/copyright}
      - {src: packaging/gate-server.service, dst: /usr/lib/systemd/system/gate-server.service}
      - {src: packaging/gate-server.user.service, dst: /usr/lib/systemd/user/gate-server.service}
      - {src: packaging/gate-server.sysusers, dst: /usr/lib/sysusers.d/gate-server.conf}
      - {src: bin/share/man/gate-server.1.gz, dst: /usr/share/man/man1/gate-server.1.gz}
      - {src: bin/share/completions/gate-server.bash, dst: /usr/share/bash-completion/completions/gate-server}
      - {src: bin/share/completions/gate-server.fish, dst: /usr/share/fish/vendor_completions.d/gate-server.fish}
      - {src: bin/share/completions/gate-server.zsh, dst: /usr/share/zsh/vendor-completions/_gate-server, packager: deb}
      - {src: bin/share/completions/gate-server.zsh, dst: /usr/share/zsh/site-functions/_gate-server, packager: rpm}
    scripts:
      postinstall: packaging/postinstall

# Both manifests are written to dist/, and pushed nowhere.
homebrew_casks:
  - description: Judges a coding agent's tool calls before they run
    repository: {name: homebrew-gate}
    skip_upload: true
    url: {template: "{{ .Env.ARCHIVES }}/{{ .ArtifactName }}"}
    binary: gate
    custom_block: binary "gate-server"
    manpages: [man/gate.1.gz, man/gate-server.1.gz]
    completions: {bash: completions/gate.bash, zsh: completions/gate.zsh, fish: completions/gate.fish}
    caveats: Run gate setup to guard your agents and connect your phone. Run gate uninstall before you remove Gate.
    hooks:
      post:
        # macOS refuses to start a download that is not signed.
        install: |
          system_command "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", staged_path.to_s] if OS.mac?

scoops:
  - description: Judges a coding agent's tool calls before they run
    license: MIT
    repository: {name: scoop-gate}
    skip_upload: true
    url_template: "{{ .Env.ARCHIVES }}/{{ .ArtifactName }}"
    post_install: ["Write-Host 'Run gate setup to guard your agents and connect your phone.'"]

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-next.{{ .ShortCommit }}"
