description: 'What is at an address: its function, region, nearby code and optionally the call stack.'
toolset: core
effect: read
errors: []
examples:
  - {address: '0x08804E20'}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    window: {type: integer, format: uint32, minimum: 0, maximum: 48, default: 8}
    include_backtrace: {type: boolean, default: false}
    session_id: {type: string}
output:
  type: object
  required: [address, identity, region, disasm, backtrace, backtrace_note]
  properties:
    address: {$ref: '#/$defs/Hex'}
    identity: {anyOf: [{$ref: '#/$defs/Identity'}, {type: 'null'}]}
    region: {type: string}
    disasm: {type: array, items: {$ref: '#/$defs/Instruction'}}
    backtrace: {type: array, items: {$ref: '#/$defs/StackFrame'}}
    backtrace_note: {type: string}
