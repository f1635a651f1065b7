name: lanecheck gate
description: >-
  Fails if a patched LLVM, MLIR or Triton lowers any GPU reduction worse than its base. Needs
  Debian 12, such as `container: debian:12`.

inputs:
  toolchain:
    description: llvm or triton
    default: llvm
  base:
    description: >-
      LLVM and MLIR 21 or later without the patch, as an install or a build tree. For Triton, the
      Python that imports it
    required: true
  patched:
    description: The same with the patch
    required: true
  arguments:
    description: Further options of `lanecheck gate`, split at white space
    default: ""
  out:
    description: The folder for the summary, the JUnit XML and the shrunk cases
    default: lanecheck-gate
  artifact:
    description: The name under which that folder is uploaded
    default: lanecheck-gate

outputs:
  status:
    description: 0 for no regression, 1 for a regression, 2 for an error, 3 for a case newly undecided
    value: ${{ steps.gate.outputs.status }}

runs:
  using: composite
  steps:
    - name: Build lanecheck
      shell: bash
      run: '"$GITHUB_ACTION_PATH/../../build" lanecheck'
    - name: Compare the toolchains
      id: gate
      shell: bash
      env:
        TOOLCHAIN: ${{ inputs.toolchain }}
        BASE: ${{ inputs.base }}
        PATCHED: ${{ inputs.patched }}
        ARGUMENTS: ${{ inputs.arguments }}
        OUT: ${{ inputs.out }}
      run: '"$GITHUB_ACTION_PATH/run"'
    - name: Keep the results
      if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        overwrite: true
