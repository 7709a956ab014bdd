# `make dist` runs this, after it has put each system's other files in .stage/.
version: 2
project_name: lua-agent-builder

# The manifest names the version, so no tag is needed.
snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &executable
    id: lua-builder
    main: ./cmd/lua-builder
    binary: libexec/lua-builder
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["{{ .Env.LINK_FLAGS }}"]
    # With fixed dates and modes, the same sources give the same bytes.
    mod_timestamp: "946684800"
  - { <<: *executable, id: approve-web-app, main: ./cmd/approve-web-app, binary: libexec/approve-web-app }
  - { <<: *executable, id: block-auto-deploy, main: ./cmd/block-auto-deploy, binary: libexec/block-auto-deploy }
  - { <<: *executable, id: block-device-secret, main: ./cmd/block-device-secret, binary: libexec/block-device-secret }
  - { <<: *executable, id: confirm-deploy, main: ./cmd/confirm-deploy, binary: libexec/confirm-deploy }
  - { <<: *executable, id: guard-files, main: ./cmd/guard-files, binary: libexec/guard-files }
  - { <<: *executable, id: lua-mcp, main: ./cmd/lua-mcp, binary: libexec/lua-mcp }
  - { <<: *executable, id: post-deploy-smoke, main: ./cmd/post-deploy-smoke, binary: libexec/post-deploy-smoke }
  - { <<: *executable, id: redact-output, main: ./cmd/redact-output, binary: libexec/redact-output }
  - { <<: *executable, id: supervise-shell, main: ./cmd/supervise-shell, binary: libexec/supervise-shell }

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}-v{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    builds_info: { mode: 0755 }
    files:
      - src: ".stage/{{ .Os }}"
        dst: .
        info: { mtime: "2000-01-01T00:00:00Z" }

checksum:
  name_template: "{{ .ProjectName }}-v{{ .Version }}-checksums.txt"
