description: >-
  The function around an address: bounds, blocks, jump tables, calls, system calls and strings. With call, it also runs
  from that address on a copy of memory, so the game stays as it was. To have the game's unpacker check our packer,
  pass repacked and a buffer of some size.
toolset: text
effect: read
errors: [FUNC_NOT_FOUND, ROUTINE_FAILED]
examples:
  - {address: '0x08804394', mermaid: true}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    mermaid: {type: boolean, default: false}
    call: {$ref: '#/$defs/RoutineCall'}
    session_id: {type: string}
output:
  type: object
  required: [name, start, end, blocks, jump_tables, calls, system_calls, strings, truncated]
  properties:
    name: {type: string}
    start: {$ref: '#/$defs/Hex'}
    end: {$ref: '#/$defs/Hex'}
    blocks: {type: array, items: {$ref: '#/$defs/Block'}}
    jump_tables: {type: array, items: {$ref: '#/$defs/JumpTable'}}
    calls: {type: array, items: {$ref: '#/$defs/Callee'}}
    system_calls: {type: array, items: {type: string}}
    strings: {type: array, items: {$ref: '#/$defs/StringHit'}}
    mermaid: {type: string}
    returned: {$ref: '#/$defs/Returned'}
    truncated: {type: boolean}
    file_path: {type: string}
