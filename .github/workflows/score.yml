# Scores BotPsy on the shipped scenarios, and publishes the report.
name: Score

on:
  schedule:
    - cron: "23 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: score-${{ github.ref }}

jobs:
  score:
    strategy:
      fail-fast: false
      matrix:
        model: [botpsy-q8, botpsy-q4]
    runs-on: ubuntu-22.04
    timeout-minutes: 358
    defaults:
      run:
        shell: bash
    env:
      MODEL: ${{ matrix.model }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      # llama.cpp is compiled for this runner's processor, so the build is not cached.
      - name: Install Deskhand
        timeout-minutes: 20
        run: |
          sudo apt-get update -qq
          xargs sudo apt-get install -y -qq <packaging/debian-packages.txt
          ./run --version

      # A model that is named is never replaced by the fallback: a refusal fails this step.
      - name: Download the model
        timeout-minutes: 10
        run: ./run model get "$MODEL"

      # The turn limit leaves room for BotPsy's longest reasoning. A run that would outlast the job
      # is interrupted as by Ctrl+C, so that it fails but still writes its report.
      - name: Score
        run: |
          mkdir score
          timeout --foreground --signal=INT --kill-after=4m 320m \
            ./run eval --model "$MODEL" --no-download --turn-limit 180 \
            --report "score/$MODEL.html" --json >"score/$MODEL.json"

      - name: Write the summary
        if: ${{ !cancelled() }}
        env:
          JOB_STATUS: ${{ job.status }}
        run: |
          if [ ! -s "score/$MODEL.json" ]; then
            echo "**$MODEL was not scored.** The log of the failed step says why." >>"$GITHUB_STEP_SUMMARY"
            exit 1
          fi
          jq --raw-output '
            def share: if . then "\(.passed) of \(.total) (\(100 * .passed / .total | round)%)" else "Not reached" end;
            if [.runs[].model] == [env.MODEL] then .runs[0] else error("The scores are not of \(env.MODEL).") end
            | if env.JOB_STATUS == "success" then empty else "**The run was cut short, so these scores are partial.**\n" end,
              "| Model | Overall | Held out (unseen) | Wrong changes | Median turn |",
              "|---|---|---|---|---|",
              "| \(.model) | \(share) | \(.groups.unseen | share) | \(.wrong_changes) | \(.seconds.median) s |"
          ' "score/$MODEL.json" >>"$GITHUB_STEP_SUMMARY"

      - name: Keep the report
        if: ${{ !cancelled() && hashFiles('score/*.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: score-${{ matrix.model }}
          path: score/
