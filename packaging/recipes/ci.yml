# A GitHub Actions job whose agent Gate guards. Set the variable GATE_ARCHIVE to the address of a release's archive for Linux.
# With the variable GATE_URL and the secret GATE_KEY, questions also go to your phone.
name: Agent
on:
  workflow_dispatch:
    inputs:
      task: {required: true}
permissions:
  contents: read
jobs:
  agent:
    runs-on: ubuntu-latest
    defaults:
      run: {shell: bash}
    env:
      GATE_ARCHIVE: ${{ vars.GATE_ARCHIVE }}
      GATE_URL: ${{ vars.GATE_URL }}
      GATE_KEY: ${{ secrets.GATE_KEY }}
      GATE_AWAY: "1"
    steps:
      - uses: actions/checkout@v5
      - name: Install the agent
        run: npm install --global @anthropic-ai/claude-code
      - name: Install Gate
        run: dir=$(mktemp -d) && curl -fsSL "$GATE_ARCHIVE" | tar -xzC "$dir" && sh "$dir/install.sh" --phone none
      - name: Check that the agent is guarded
        run: ~/.local/bin/gate doctor
      - name: Run the agent
        run: claude --print --permission-mode bypassPermissions -- "$TASK"
        env:
          TASK: ${{ inputs.task }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - name: Report, and fail if a call was refused or is still parked
        if: always()
        run: ~/.local/bin/gate report --markdown --exit-code >>"$GITHUB_STEP_SUMMARY"
