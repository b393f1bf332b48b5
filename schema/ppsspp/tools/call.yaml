description: >-
  Calls one of the game's routines on a copy of memory, so the game stays as it was. Each argument is a value or a new
  buffer. Use it to have the game's unpacker check our packer: pass repacked and a buffer of some size.
toolset: analysis
effect: read
errors: [ROUTINE_FAILED]
examples:
  - {address: '0x08804100', arguments: [{size: 4096}, {repacked: DATA.AFS/0}]}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    arguments: {type: array, maxItems: 8, items: {$ref: '#/$defs/CallArgument'}}
    expect: {type: string, maxLength: 512, description: 'the disc file that a buffer should then hold; default: the repacked one'}
    set: {type: string, maxLength: 256, description: the sets of patches for repacked}
    session_id: {type: string}
output:
  type: object
  required: [v0, v1, instructions, buffers]
  properties:
    v0: {$ref: '#/$defs/Hex'}
    v1: {$ref: '#/$defs/Hex'}
    instructions: {type: integer, format: uint64}
    buffers: {type: array, items: {$ref: '#/$defs/CallBuffer'}, description: Those that the routine changed.}
    matches: {type: boolean, description: Whether one of them begins with the expected file.}
    note: {type: string}
