name: speed25519 gate
description: Fail when a new build of a crypto library does X25519 or Ed25519 surely slower than an old one
branding:
  icon: activity
  color: blue

inputs:
  old:
    description: Path of the old shared library
    required: true
  new:
    description: Path of the new shared library
    required: true
  threshold:
    description: The slowdown that is allowed
    default: 1%
  time:
    description: The most time to sample for
    default: 60s
  operations:
    description: Operations, separated by commas. Empty means all the top ones
    default: ""
  fail-on-undecided:
    description: Fail, instead of warning, when the runner is too noisy to decide
    default: "false"
  binary:
    description: Path of a speed25519 binary. Empty builds one with the runner's Rust
    default: ""

outputs:
  verdict:
    description: passed, failed, undecided or error
    value: ${{ steps.gate.outputs.verdict }}
  record:
    description: Path of the record with the raw samples
    value: ${{ steps.gate.outputs.record }}

# Inputs reach the shell only through the environment, so they are never read as code.
runs:
  using: composite
  steps:
    - name: Build speed25519
      if: inputs.binary == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo build --release --locked --no-default-features --target-dir "$RUNNER_TEMP/speed25519"

    - name: Gate
      id: gate
      shell: bash
      env:
        OLD: ${{ inputs.old }}
        NEW: ${{ inputs.new }}
        GATE_THRESHOLD: ${{ inputs.threshold }}
        GATE_TIME: ${{ inputs.time }}
        GATE_OPERATIONS: ${{ inputs.operations }}
        GATE_FAIL_ON_UNDECIDED: ${{ inputs.fail-on-undecided }}
        SPEED25519: ${{ inputs.binary || format('{0}/speed25519/release/speed25519', runner.temp) }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/gate" "$OLD" "$NEW"
