description: By action, reads bytes, a word or a NUL-terminated string (UTF-8 and Shift-JIS are recognised), or scans for a pattern.
toolset: core
effect: read
errors: []
examples:
  - {action: read_string, address: '0x088052C4'}
input:
  type: object
  required: [action]
  x-needs: {read_bytes: [address, size|length], read_u32: [address], read_string: [address], scan: [pattern]}
  properties:
    action: {type: string, enum: [read_bytes, read_u32, read_string, scan]}
    address: {$ref: '#/$defs/Address'}
    file: {type: string, maxLength: 512, description: a disc file; addresses are then offsets}
    size: {type: integer, format: uint32, minimum: 0, maximum: 67108864, default: 0, description: 'read_bytes: over 1024
        (hex: 2048) goes to a file'}
    output: {type: string, enum: [value, hex, file], default: value}
    length: {type: integer, format: uint32, minimum: 0, maximum: 67108864, description: same as size}
    max_len: {type: integer, format: uint32, minimum: 0, maximum: 65536, default: 0, description: 'read_string: 0 means
        2048'}
    encoding: {type: string, maxLength: 64, description: 'such as utf-8, cp932, utf-16le, cp949, big5, latin-1 or a .tbl name'}
    pattern: {type: string, maxLength: 4096}
    pattern_type: {type: string, enum: [hex, ascii], default: hex}
    start_addr: {$ref: '#/$defs/Address'}
    end_addr: {$ref: '#/$defs/Address'}
    max_results: {type: integer, format: uint32, minimum: 1, maximum: 10000, default: 100}
    chunk_size: {type: integer, format: uint32, description: ignored}
    session_id: {type: string}
output:
  type: object
  required: [action, address, value, size, text, file, truncated]
  properties:
    action: {x-echo: action}
    address: {$ref: '#/$defs/Hex'}
    value: {anyOf: [{anyOf: [{type: integer, format: uint32}, {type: string}, {type: array, items: {type: integer, format: uint32}},
            {type: array, items: {$ref: '#/$defs/PatternHit'}}]}, {type: 'null'}]}
    size: {type: integer, format: uint32}
    text: {type: string}
    file: {type: string}
    encoding: {type: string}
    encoding_guessed: {type: boolean, description: Name the encoding if the text reads wrongly.}
    truncated: {type: boolean}
