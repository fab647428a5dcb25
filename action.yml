name: steprail
description: Proves a pull request. It audits the changes on the branch, and compares each test with the base.
branding:
  icon: check-square
  color: green
inputs:
  base:
    description: The branch or commit to compare with. By default, the pull request's target or the default branch.
    default: ""
  working-directory:
    description: The project's folder.
    default: "."
  fail-on-changed-tests:
    description: Fail, and not only give a notice, where old tests were rewritten or lost.
    default: "false"
  strict:
    description: Fail if a file changed outside any change.
    default: "false"
outputs:
  exit-code:
    description: 0 if all is well, 3 if the work is refused, 4 if tests are for a person to weigh.
    value: ${{ steps.prove.outputs.exit-code }}
runs:
  using: composite
  steps:
    - name: Get steprail
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        SOURCE: ${{ github.action_repository }}
        VERSION: ${{ github.action_ref }}
      run: |
        command -v steprail && exit
        case $RUNNER_OS in Linux) system=unknown-linux-gnu;; macOS) system=apple-darwin;; *) system=pc-windows-msvc;; esac
        case $RUNNER_ARCH in ARM64) processor=aarch64;; *) processor=x86_64;; esac
        mkdir -p "$RUNNER_TEMP/steprail/bin" && cd "$RUNNER_TEMP/steprail"
        archive=steprail-$processor-$system.tar.gz
        if [ -n "$SOURCE" ] && gh release download "$VERSION" --repo "$SOURCE" --pattern "$archive" --clobber; then
          tar --extract --gzip --file "$archive" --directory bin
        else
          echo "There is no release to download, so steprail is built from its source."
          cargo install --locked --path "$GITHUB_ACTION_PATH" --root .
        fi
        echo "$RUNNER_TEMP/steprail/bin" >> "$GITHUB_PATH"
    - name: Prove
      id: prove
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base || github.base_ref || github.event.repository.default_branch }}
        FAIL_ON_CHANGED_TESTS: ${{ inputs.fail-on-changed-tests }}
        STRICT: ${{ inputs.strict }}
      run: |
        # A checkout has neither history nor the base, unless the job asked for them.
        [ "$(git rev-parse --is-shallow-repository)" = false ] ||
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" "+refs/heads/*:refs/remotes/origin/*"
        options=("--base=$BASE")
        [ "$STRICT" != true ] || options+=(--strict)
        code=0
        steprail github "${options[@]}" || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        [ "$code" = 4 ] && [ "$FAIL_ON_CHANGED_TESTS" != true ] || exit "$code"
