description: >-
  Searches RAM (default: all user RAM) for a byte pattern with ?? wildcards, strings, or a value. To find a variable:
  phase initial (omit value if unknown), play, then narrow with scan_handle to the value on screen or by change.
toolset: core
effect: read
errors: []
examples:
  - {mode: value, phase: initial, value: 7, width: u32}
input:
  type: object
  required: [mode]
  x-needs: {pattern: [pattern]}
  properties:
    mode: {type: string, enum: [pattern, value, strings]}
    start_addr: {$ref: '#/$defs/Address'}
    end_addr: {$ref: '#/$defs/Address'}
    pattern: {type: string, maxLength: 4096}
    pattern_type: {type: string, enum: [hex, ascii], default: hex}
    max_results: {type: integer, format: uint32, minimum: 1, maximum: 10000, default: 100}
    phase: {type: string, enum: [initial, narrow, list, drop]}
    value: {type: number}
    width: {type: string, enum: [u8, u16, u32, f32], default: u16}
    op: {type: string, enum: [eq, ne, lt, gt, changed, unchanged, increased, decreased], default: eq}
    scan_handle: {type: string}
    charset: {type: string, default: shift_jis, description: any encoding or table}
    min_len: {type: integer, format: uint32, minimum: 1, maximum: 4096, default: 6}
    quality: {type: number, minimum: 0, maximum: 1, default: 0.2, description: least share of Japanese characters}
    background: {type: boolean, default: false}
    chunk_size: {type: integer, format: uint32, description: ignored}
    session_id: {type: string}
output:
  type: object
  required: [mode, action, address, value, size, scan_handle, width, candidates, passes, addresses, dropped, charset,
    count, strings, truncated]
  properties:
    mode: {x-echo: mode}
    action: {type: string, enum: ['', scan, submitted, initial, narrow, list, drop]}
    address: {$ref: '#/$defs/Hex'}
    value: {type: array, items: {$ref: '#/$defs/PatternHit'}}
    size: {type: integer, format: uint32}
    scan_handle: {type: string}
    width: {type: string, enum: ['', u8, u16, u32, f32]}
    candidates: {type: integer, format: uint32}
    passes: {type: integer, format: uint32}
    addresses: {type: array, items: {$ref: '#/$defs/Hex'}}
    values: {type: array, items: {$ref: '#/$defs/Number'}}
    dropped: {type: boolean}
    charset: {type: string, enum: ['', shift_jis, utf8, ascii, utf16]}
    count: {type: integer, format: uint32}
    strings: {type: array, items: {$ref: '#/$defs/StringHit'}}
    truncated: {type: boolean}
    batch_id: {type: string}
    session_id: {type: string}
    estimated_s: {type: number}
    hint: {type: string}
