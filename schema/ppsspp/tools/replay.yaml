description: >-
  Records and plays pad input, timed from boot. Record: begin, play, save. Play: fresh paused boot, load, wait_complete.
  For whole scenes prefer checkpoint.
toolset: input
effect: control
effect_by_action: {wait_complete: run, status: read, time_get: read, execute: write, load: write, time_set: write}
errors: [REPLAY_EMPTY]
examples:
  - {action: save, file_path: intro.ppr}
input:
  type: object
  required: [action]
  x-needs: {execute: [base64_input], time_set: [value], save: [file_path], load: [file_path]}
  properties:
    action: {type: string, enum: [begin, abort, flush, execute, status, time_get, time_set, save, load, wait_complete]}
    version: {type: integer, format: uint32, default: 0}
    base64_input: {type: string, maxLength: 16000000}
    value: {type: integer, format: uint32, description: 'time_set: Unix time'}
    timeout_ms: {type: integer, format: uint32, default: 10000}
    interval_ms: {type: integer, format: uint32, description: ignored}
    file_path: {type: string, maxLength: 4096, description: a name in output/replays}
    session_note: {type: string, maxLength: 1000}
    restore_rtc: {type: boolean, default: false}
    session_id: {type: string}
output:
  type: object
  required: [action, executing, saving, version, size, base64, base_rtc, data, wait_iterations]
  properties:
    action: {x-echo: action}
    executing: {type: boolean}
    saving: {type: boolean}
    version: {type: integer, format: uint32}
    size: {type: integer, format: uint32}
    base64: {type: string}
    base_rtc: {type: integer, format: uint64}
    data: {$ref: '#/$defs/ReplayData'}
    wait_iterations: {type: integer, format: uint32}
