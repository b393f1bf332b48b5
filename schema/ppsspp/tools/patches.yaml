description: >-
  The journal of all writes to this game. undo takes back one (default: the last); apply writes them again after a reboot;
  export makes armips or CWCheat source; build makes a patched copy of the disc.
toolset: text
effect: write
effect_by_action: {list: read, export: read}
errors: [VERIFY_MISMATCH]
examples:
  - {action: build}
input:
  type: object
  required: [action]
  properties:
    action: {type: string, enum: [list, undo, apply, export, build]}
    id: {type: integer, format: uint32, description: 'default: all'}
    format: {type: string, enum: [armips, cwcheat], default: armips}
    force: {type: boolean, default: false, description: even if memory has changed since}
    session_id: {type: string}
output:
  type: object
  required: [action, patches, count, skipped, truncated]
  properties:
    action: {x-echo: action}
    patches: {type: array, items: {$ref: '#/$defs/PatchEntry'}}
    count: {type: integer, format: uint32}
    skipped: {type: array, items: {$ref: '#/$defs/Skipped'}}
    truncated: {type: boolean}
    file_path: {type: string}
