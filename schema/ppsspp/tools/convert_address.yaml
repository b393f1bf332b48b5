description: >-
  Converts between a RAM address and a disassembler's (ida, by top_base) or, with a session, module-relative, executable
  file offset and CWCheat forms.
toolset: project
effect: read
errors: []
examples:
  - {address: '0x08804100'}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    mode: {type: string, enum: [ida_to_ppsspp, ppsspp_to_ida, auto, file_to_ppsspp, cwcheat_to_ppsspp], default: auto}
    session_id: {type: string}
output:
  type: object
  required: [original, converted, mode, top_base_ppsspp, top_base_ida, ram]
  properties:
    original: {$ref: '#/$defs/Hex'}
    converted: {$ref: '#/$defs/Hex'}
    mode: {x-echo: mode}
    top_base_ppsspp: {$ref: '#/$defs/Hex'}
    top_base_ida: {$ref: '#/$defs/Hex'}
    ram: {$ref: '#/$defs/Hex'}
    module: {type: string}
    file_offset: {$ref: '#/$defs/Hex'}
    cwcheat: {$ref: '#/$defs/Hex'}
    symbol: {type: string}
