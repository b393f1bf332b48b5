description: >-
  The journal of all writes to this game. undo takes back one (default: the last); apply writes them again after a reboot;
  export makes armips or CWCheat source; build makes the patched disc and an xdelta, from sheets and sources as they are
  now. label gives a patch a name and a set. A patch in a set is applied, exported or built only when that set is named.
toolset: text
effect: write
effect_by_action: {list: read, export: read}
errors: [VERIFY_MISMATCH, WRONG_DISC, TEXT_OVERFLOW, TEXT_UNENCODABLE, NEEDS_EMULATOR]
examples:
  - {action: build}
input:
  type: object
  required: [action]
  x-needs: {label: [name|set]}
  properties:
    action: {type: string, enum: [list, undo, apply, export, build, label]}
    id: {type: integer, format: uint32, description: 'default: all'}
    name: {type: string, maxLength: 64, description: 'only the patches so named; label: the new name'}
    set: {type: string, maxLength: 256, description: 'sets to include, with commas between; label: the new set, or none'}
    output: {type: string, maxLength: 100, description: 'build: a file name, which is written over'}
    format: {type: string, enum: [armips, cwcheat], default: armips}
    force: {type: boolean, default: false, description: 'even if memory has changed since, or the disc is another'}
    background: {type: boolean, default: false, description: 'build: for more than 40 s'}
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
    patch_path: {type: string, description: 'The xdelta, or a folder of them if several loose files have changed.'}
    original: {$ref: '#/$defs/Checksum'}
    built: {$ref: '#/$defs/Checksum'}
    files_changed: {type: integer, format: uint32, description: Of the disc's own files.}
    files_packed: {type: integer, format: uint32, description: Files that had to be compressed anew.}
    batch_id: {type: string}
