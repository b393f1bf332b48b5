description: >-
  start loads a COM or EXE ("demo" is built in) in a private DOSBox-X, with its folder as drive C, and stops at its
  entry. The folder is never written. open takes a game's folder or program with no emulator, for translating. get
  reports state, and stop ends the session.
toolset: core
effect: control
effect_by_action: {start: run, get: read, list: read, open: read}
never_refused: [stop]
errors: [DOSBOX_NOT_FOUND, ISO_NOT_FOUND, BOOT_TIMEOUT]
examples:
  - {action: start, program: demo}
input:
  type: object
  required: [action]
  x-needs: {start: [program], open: [program|folder]}
  properties:
    action: {type: string, enum: [start, open, stop, get, list]}
    program: {type: string, maxLength: 4096}
    arguments: {type: string, maxLength: 125, description: its command line}
    folder: {type: string, maxLength: 4096, description: 'drive C, if not the program''s own folder'}
    window: {type: boolean, default: false}
    turbo: {type: boolean, default: false, description: run as fast as the host can}
    cycles: {type: integer, format: uint32, minimum: 100, maximum: 1000000, default: 20000, description: instructions in a millisecond}
    loadfix: {type: boolean, default: false, description: load it 64 KB higher}
    native_debugger: {type: boolean, default: false, description: 'use the emulator''s own too; a known DOS extender needs no asking'}
    session_id: {type: string}
output:
  type: object
  properties:
    session_id: {type: string}
    game: {type: string}
    folder: {type: string}
    state: {type: string, enum: [opened, stopped, running, exited, ended]}
    emulator: {type: string}
    pid: {type: integer, format: uint32}
    psp: {type: string, description: The segment of its PSP.}
    load_segment: {type: string}
    status: {$ref: '#/$defs/Status'}
    sessions: {type: array, items: {$ref: '#/$defs/SessionEntry'}}
    notes: {type: array, items: {type: string}}
