version: 2
project_name: gate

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
    files: [LICENSE, "*.md", "docs/*.md", packaging/gate-server.service]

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
      - {src: "docs/*.md", dst: /usr/share/doc/gate/}
  - <<: *package
    id: gate-server
    ids: [gate-server]
    package_name: gate-server
    description: Carries Gate's questions to a phone
    recommends: [ca-certificates]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/gate-server/copyright}
      - {src: packaging/gate-server.service, dst: /usr/lib/systemd/system/gate-server.service}
      - {src: packaging/gate-server.sysusers, dst: /usr/lib/sysusers.d/gate-server.conf}
    scripts:
      postinstall: packaging/postinstall

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-next.{{ .ShortCommit }}"
